-- Reads of the catalog other than pages.

CREATE FUNCTION satchel.is_visible(state text, s3_key text, written_at timestamptz) RETURNS boolean LANGUAGE sql STABLE
  RETURN state <> 'gone' AND NOT satchel.is_erased(s3_key, written_at);

-- Single files. Planning against so many indexes costs more than the read, so these too keep their plans.
-- OFFSET 0 hides the state from the planner, which in a catalog still small would settle on reading a whole shelf index.
CREATE FUNCTION satchel.files_by_keys(keys text[]) RETURNS SETOF satchel.conversation_files LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT * FROM (SELECT * FROM satchel.conversation_files WHERE s3_key = ANY (keys) OFFSET 0) AS file
  WHERE satchel.is_visible(file.state, file.s3_key, file.written_at);
END $$;

CREATE FUNCTION satchel.file_by_id(space text, id text) RETURNS SETOF satchel.conversation_files LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT * FROM (SELECT * FROM satchel.conversation_files WHERE file_id = id OFFSET 0) AS file
  WHERE file.space_id = space AND satchel.is_visible(file.state, file.s3_key, file.written_at);
END $$;

-- The backfill's reads, in index order. They too must never sort, however stale the statistics of a table being filled.
CREATE FUNCTION satchel.seen_between(after text, until text, prefix text, most bigint)
RETURNS TABLE (s3_key text, present boolean, etag text, size_bytes bigint) LANGUAGE sql STABLE
SET enable_sort = off SET jit = off AS $$
  SELECT s3_key, state = 'present', coalesce(etag, ''), size_bytes FROM satchel.conversation_files
  WHERE s3_key > after AND s3_key >= prefix AND s3_key <= until ORDER BY s3_key LIMIT most
$$;

CREATE FUNCTION satchel.uninspected_after(after_id text, prefix text, most bigint)
RETURNS TABLE (s3_key text, file_id text) LANGUAGE sql STABLE
SET enable_sort = off SET jit = off AS $$
  SELECT s3_key, file_id FROM satchel.conversation_files
  WHERE state = 'present' AND last_modified IS NULL AND file_id > after_id AND starts_with(s3_key, prefix)
  ORDER BY file_id LIMIT most
$$;
