-- What happens to a file after its upload: usage, quotas, the audit trail, the trash and erasure.

ALTER TABLE satchel.spaces
  ADD limits     jsonb NOT NULL DEFAULT '{}',
  ADD counted_at timestamptz;  -- when a managed space's usage was last recounted

CREATE INDEX files_in_trash ON satchel.conversation_files (trashed_at) WHERE trashed_at IS NOT NULL;

-- Usage: running totals for every scope, and for each uploader in a space.

CREATE TABLE satchel.usage (
  scope     text COLLATE "C",
  uploader  text COLLATE "C",  -- empty for everyone's files
  file_type text COLLATE "C",
  trashed   boolean,
  files     bigint NOT NULL,
  bytes     bigint NOT NULL,
  PRIMARY KEY (scope, uploader, file_type, trashed)
) WITH (fillfactor = 70);

CREATE TYPE satchel.usage_change AS (
  space_id text, mailbox_id text, conversation_id text, uploader text, file_type text, trashed boolean,
  files bigint, bytes bigint
);

CREATE FUNCTION satchel.add_usage(changes satchel.usage_change[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  -- One statement can come here twice, for its updates and its inserts, so each space is locked as a whole.
  PERFORM pg_advisory_xact_lock(hashtext('satchel usage'), hashtext(space_id))
  FROM (SELECT DISTINCT space_id FROM unnest(changes) ORDER BY 1) AS spaces;
  INSERT INTO satchel.usage AS total
  SELECT counted.scope, counted.uploader, file_type, trashed, sum(files), sum(bytes)
  FROM unnest(changes) AS change, LATERAL (VALUES
    (space_id, ''),
    (space_id, change.uploader),
    (space_id || '/' || mailbox_id, ''),
    (space_id || '/' || mailbox_id || '/' || coalesce(conversation_id, '_'), '')
  ) AS counted (scope, uploader)
  WHERE counted.uploader IS NOT NULL
  GROUP BY 1, 2, 3, 4 HAVING (sum(files), sum(bytes)) <> (0, 0)
  ON CONFLICT (scope, uploader, file_type, trashed)
  DO UPDATE SET files = total.files + excluded.files, bytes = total.bytes + excluded.bytes;
END $$;

CREATE FUNCTION satchel.count_usage() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  changes satchel.usage_change[] := '{}';
BEGIN
  IF TG_OP <> 'DELETE' THEN
    changes := ARRAY(
      SELECT (space_id, mailbox_id, conversation_id, created_by, file_type, trashed_at IS NOT NULL,
        count(*), sum(size_bytes))::satchel.usage_change
      FROM written WHERE state = 'present'
      GROUP BY space_id, mailbox_id, conversation_id, created_by, file_type, trashed_at IS NOT NULL);
  END IF;
  IF TG_OP <> 'INSERT' THEN
    changes := changes || ARRAY(
      SELECT (space_id, mailbox_id, conversation_id, created_by, file_type, trashed_at IS NOT NULL,
        -count(*), -sum(size_bytes))::satchel.usage_change
      FROM replaced WHERE state = 'present'
      GROUP BY space_id, mailbox_id, conversation_id, created_by, file_type, trashed_at IS NOT NULL);
  END IF;
  IF cardinality(changes) > 0 THEN
    PERFORM satchel.add_usage(changes);
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER usage_of_inserts AFTER INSERT ON satchel.conversation_files
  REFERENCING NEW TABLE AS written EXECUTE FUNCTION satchel.count_usage();
CREATE TRIGGER usage_of_updates AFTER UPDATE ON satchel.conversation_files
  REFERENCING OLD TABLE AS replaced NEW TABLE AS written EXECUTE FUNCTION satchel.count_usage();
CREATE TRIGGER usage_of_deletes AFTER DELETE ON satchel.conversation_files
  REFERENCING OLD TABLE AS replaced EXECUTE FUNCTION satchel.count_usage();

-- The audit trail. A statement that makes a change calls satchel.note too, so both commit together.

CREATE TABLE satchel.audit (
  id       text COLLATE "C" PRIMARY KEY,
  at       timestamptz NOT NULL,
  subject  text NOT NULL,
  action   text NOT NULL,
  scope    text COLLATE "C" NOT NULL,
  file_id  text,
  filename text,
  detail   jsonb
);

CREATE INDEX audit_of_space ON satchel.audit (split_part(scope, '/', 1), at, id);
CREATE INDEX audit_of_scope ON satchel.audit (scope);
CREATE INDEX audit_of_file ON satchel.audit USING hash (file_id);
CREATE INDEX audit_by_age ON satchel.audit (at);

CREATE FUNCTION satchel.note(entry jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO satchel.audit SELECT * FROM jsonb_populate_record(NULL::satchel.audit, entry) ON CONFLICT DO NOTHING;
END $$;

-- Uploads, within their space's limits.

-- Stored bytes, the trash included, and those reserved for uploads that could still land.
-- An object that is already counted under an upload's key is not counted twice.
CREATE FUNCTION satchel.bytes_used(space text, only_uploader text) RETURNS bigint LANGUAGE sql STABLE RETURN (
  SELECT coalesce(sum(bytes), 0) FROM satchel.usage WHERE scope = space AND uploader = only_uploader
) + (
  SELECT coalesce(sum(greatest(0, (declared ->> 'size')::bigint - coalesce((
    SELECT size_bytes FROM satchel.conversation_files
    WHERE s3_key = target #>> '{object,key}' AND state = 'present'
  ), 0))), 0)
  FROM satchel.uploads
  WHERE conversation >= space || '/' AND conversation < space || '0' AND state <> 'complete'
    AND CASE state WHEN 'pending' THEN expires_at ELSE urls_expire_at END > now()
    AND (only_uploader = '' OR subject = only_uploader AND file_type = 'upload')
);

CREATE FUNCTION satchel.start_upload(fields jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  upload CONSTANT satchel.uploads := jsonb_populate_record(NULL::satchel.uploads, fields);
  space CONSTANT text := split_part(upload.conversation, '/', 1);
  size CONSTANT bigint := upload.declared ->> 'size';
  media_type CONSTANT text := split_part(upload.declared ->> 'content_type', ';', 1);
  store text;
  rules jsonb;
  quota record;
  before bigint;
BEGIN
  -- For a known bucket space, this lock is all that use_bucket_spaces would take.
  SELECT authority, limits INTO store, rules FROM satchel.spaces WHERE space_id = space FOR KEY SHARE;
  IF upload.target ? 'object' AND store IS DISTINCT FROM 'bucket' THEN
    PERFORM satchel.use_bucket_spaces(ARRAY[space]);
  END IF;
  IF size > (rules ->> 'max_file_bytes')::bigint THEN
    RAISE 'The file has % bytes; this space''s limit is % bytes.', size, rules -> 'max_file_bytes'
      USING ERRCODE = 'SA003';
  END IF;
  IF NOT rules -> 'allowed_types' ?| ARRAY[media_type, split_part(media_type, '/', 1) || '/*', '*/*'] THEN
    RAISE 'This space does not take %. It takes %.', media_type, rules -> 'allowed_types' USING ERRCODE = 'SA004';
  END IF;
  INSERT INTO satchel.uploads SELECT upload.* ON CONFLICT DO NOTHING;
  IF (rules ?| '{quota_bytes,uploader_quota_bytes}') IS NOT TRUE THEN
    RETURN;
  END IF;

  -- Uploads to a space with a quota are admitted one at a time.
  PERFORM pg_advisory_xact_lock(hashtext('satchel quota'), hashtext(space));
  FOR quota IN
    SELECT whose, most::bigint, uploader FROM (VALUES
      ('This space''s', rules ->> 'quota_bytes', ''),
      ('Your', CASE upload.file_type WHEN 'upload' THEN rules ->> 'uploader_quota_bytes' END, upload.subject)
    ) AS quotas (whose, most, uploader) WHERE most IS NOT NULL
  LOOP
    IF satchel.bytes_used(space, quota.uploader) > quota.most THEN
      DELETE FROM satchel.uploads WHERE upload_id = upload.upload_id;
      before := satchel.bytes_used(space, quota.uploader);
      RAISE '% quota is % bytes, and % are used or reserved, so % more do not fit.', quota.whose, quota.most, before, size
        USING ERRCODE = 'SA005';
    END IF;
  END LOOP;
END $$;

-- Ends an upload one way or the other. False if it has already ended the other way.
CREATE FUNCTION satchel.end_upload(id text, outcome text, entry jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  upload satchel.uploads;
BEGIN
  UPDATE satchel.uploads SET state = outcome, ended_at = now() WHERE upload_id = id AND state = 'pending'
  RETURNING * INTO upload;
  IF FOUND AND outcome = 'complete' THEN
    PERFORM satchel.note(entry);
    IF upload.target ? 'inode' THEN
      PERFORM satchel.add_usage(ARRAY[satchel.usage_of(upload)]);
    END IF;
  END IF;
  RETURN EXISTS (SELECT FROM satchel.uploads WHERE upload_id = id AND state = outcome);
END $$;

CREATE FUNCTION satchel.usage_of(upload satchel.uploads) RETURNS satchel.usage_change LANGUAGE sql IMMUTABLE RETURN (
  split_part(upload.conversation, '/', 1), split_part(upload.conversation, '/', 2), split_part(upload.conversation, '/', 3),
  CASE upload.file_type WHEN 'upload' THEN upload.subject END, upload.file_type, false,
  1, (upload.declared ->> 'size')::bigint
)::satchel.usage_change;

-- Replaces a managed space's totals with a count of the files older than `began`, plus the uploads since.
CREATE FUNCTION satchel.recount(space text, began timestamptz, counted jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE satchel.spaces SET counted_at = began WHERE space_id = space;
  DELETE FROM satchel.usage WHERE scope = space OR scope >= space || '/' AND scope < space || '0';
  PERFORM satchel.add_usage(
    ARRAY(SELECT change FROM jsonb_populate_recordset(NULL::satchel.usage_change, counted) AS change)
    || ARRAY(
      SELECT satchel.usage_of(upload) FROM satchel.uploads upload
      WHERE starts_with(conversation, space || '/') AND state = 'complete' AND ended_at >= began));
END $$;

-- Erasure.

CREATE TABLE satchel.erasures (
  erasure_id       text PRIMARY KEY,
  scope            text COLLATE "C" NOT NULL,
  requested_by     text NOT NULL,
  requested_at     timestamptz NOT NULL,  -- a whole second, as S3's times are; what was written before it goes
  finished_at      timestamptz,
  settled_at       timestamptz,           -- when a run that began an hour after the request ended
  versions_deleted bigint NOT NULL DEFAULT 0,
  files_deleted    bigint NOT NULL DEFAULT 0
);

CREATE INDEX erasures_of_scope ON satchel.erasures (scope) WHERE settled_at IS NULL;

-- An erasure stays in force until it has been run again, for looks and uploads that were already under way.
CREATE VIEW satchel.erasures_in_force AS
  SELECT * FROM satchel.erasures WHERE settled_at IS NULL;

-- The scopes that cover a key or a scope.
CREATE FUNCTION satchel.lineage(path text) RETURNS text[] LANGUAGE sql IMMUTABLE RETURN ARRAY[
  split_part(path, '/', 1),
  split_part(path, '/', 1) || '/' || split_part(path, '/', 2),
  split_part(path, '/', 1) || '/' || split_part(path, '/', 2) || '/' || split_part(path, '/', 3)
];

CREATE FUNCTION satchel.is_erased(s3_key text, written_at timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  -- Nearly always so, and a new connection is then spared planning the rest.
  IF NOT EXISTS (SELECT FROM satchel.erasures_in_force) THEN
    RETURN false;
  END IF;
  RETURN EXISTS (
    SELECT FROM satchel.erasures_in_force WHERE scope = ANY (satchel.lineage(s3_key)) AND requested_at > written_at);
END $$;

-- The same test for a page, which may pass over a great many erased rows: the lines of the erasures that touch
-- its scope are read once, as seconds by scope, and each row is held against them.
CREATE FUNCTION satchel.erasure_lines(within text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM satchel.erasures_in_force) THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT jsonb_object_agg(scope, extract(epoch FROM requested_at) ORDER BY requested_at) FROM satchel.erasures_in_force
    WHERE scope = ANY (satchel.lineage(within)) OR scope >= within || '/' AND scope < within || '0');
END $$;

-- In plain SQL it would be inlined, and planned three times over for every page.
CREATE FUNCTION satchel.is_behind(lines jsonb, space text, mailbox text, conversation text, written_at timestamptz)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN written_at < to_timestamp(greatest(
    (lines -> space)::float8,
    (lines -> (space || '/' || mailbox))::float8,
    (lines -> (space || '/' || mailbox || '/' || coalesce(conversation, '_')))::float8,
    '-infinity'));
END $$;
