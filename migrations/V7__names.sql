-- Names, for a search that the next few files in order do not satisfy.
--
-- The table is narrow, so that ranking many matches reads few pages. A file enters it once a HEAD has read it,
-- which keeps its cost out of an import.
CREATE TABLE satchel.names (
  created_at   timestamptz NOT NULL,
  size_bytes   bigint NOT NULL,
  tiebreak     bigint NOT NULL,
  space        bigint NOT NULL,
  mailbox      bigint NOT NULL,
  conversation bigint NOT NULL,
  trashed      boolean NOT NULL,
  file_type    text COLLATE "C" NOT NULL,
  folded_name  text COLLATE "C" NOT NULL,
  file_id      text COLLATE "C" PRIMARY KEY
);

-- A scope's place among the grams.
CREATE FUNCTION satchel.scope_gram(scope text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN hashtextextended(scope, 1);

-- Every run of three bytes as a number, and every pair too if asked. So a text's grams are among those of any
-- name that contains it, and one character beyond ASCII, which may be a word, is a gram.
CREATE FUNCTION satchel.grams(name text, with_pairs boolean) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  bytes CONSTANT bytea := convert_to(name, 'UTF8');
  grams bigint[] := '{}';
  run bigint := 0;
BEGIN
  FOR place IN 0 .. length(bytes) - 1 LOOP
    run := run % 65536 * 256 + get_byte(bytes, place);
    IF place >= 2 THEN
      grams := array_append(grams, run);
    END IF;
    IF place >= 1 AND with_pairs THEN
      grams := array_append(grams, run % 65536);
    END IF;
  END LOOP;
  RETURN grams;
END $$;

CREATE INDEX names_by_gram ON satchel.names
  USING gin ((satchel.grams(folded_name, true) || ARRAY[space, mailbox, conversation]))
  WITH (gin_pending_list_limit = 1024);

CREATE FUNCTION satchel.is_uninspected(file satchel.conversation_files) RETURNS boolean LANGUAGE sql IMMUTABLE
  RETURN file.state = 'present' AND file.last_modified IS NULL;

CREATE FUNCTION satchel.is_in_names(file satchel.conversation_files) RETURNS boolean LANGUAGE sql IMMUTABLE
  RETURN file.state <> 'gone' AND NOT satchel.is_uninspected(file);

CREATE FUNCTION satchel.name_of(file satchel.conversation_files) RETURNS SETOF satchel.names LANGUAGE sql IMMUTABLE AS $$
  SELECT file.created_at, file.size_bytes, file.tiebreak,
    satchel.scope_gram(scopes[1]), satchel.scope_gram(scopes[2]), satchel.scope_gram(scopes[3]),
    file.trashed_at IS NOT NULL, file.file_type, file.folded_name, file.file_id
  FROM satchel.lineage(file.s3_key) AS scopes
$$;

CREATE FUNCTION satchel.keep_names() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
  IF TG_OP <> 'INSERT' AND satchel.is_in_names(OLD) THEN
    DELETE FROM satchel.names WHERE file_id = OLD.file_id;
  END IF;
  IF TG_OP <> 'DELETE' AND satchel.is_in_names(NEW) THEN
    INSERT INTO satchel.names SELECT * FROM satchel.name_of(NEW);
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER names_of_inserts AFTER INSERT ON satchel.conversation_files FOR EACH ROW
  WHEN (satchel.is_in_names(NEW)) EXECUTE FUNCTION satchel.keep_names();
CREATE TRIGGER names_of_updates AFTER UPDATE ON satchel.conversation_files FOR EACH ROW
  WHEN ((OLD.file_id, OLD.s3_key, OLD.folded_name, OLD.created_at, OLD.size_bytes, OLD.trashed_at, OLD.state, OLD.last_modified)
    IS DISTINCT FROM (NEW.file_id, NEW.s3_key, NEW.folded_name, NEW.created_at, NEW.size_bytes, NEW.trashed_at, NEW.state, NEW.last_modified))
  EXECUTE FUNCTION satchel.keep_names();
CREATE TRIGGER names_of_deletes AFTER DELETE ON satchel.conversation_files FOR EACH ROW EXECUTE FUNCTION satchel.keep_names();

-- False during an import, when too many files are missing from the names to be read one by one.
CREATE FUNCTION satchel.names_are_current() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN NOT EXISTS (
    SELECT FROM satchel.conversation_files file WHERE satchel.is_uninspected(file) ORDER BY file_id OFFSET 1000);
END $$;

-- What to ask the index for. A scope that holds most of the names rules out too few to be worth reading its list.
CREATE FUNCTION satchel.grams_to_seek(term text, within text) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN satchel.grams(term, octet_length(term) < 3) || ARRAY(
    SELECT satchel.scope_gram(within) FROM pg_class WHERE oid = 'satchel.names'::regclass AND NOT (
      reltuples > 0 AND reltuples < 2 * (SELECT coalesce(sum(files), 0) FROM satchel.usage WHERE scope = within AND uploader = '')));
END $$;
