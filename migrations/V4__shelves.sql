-- Shelves, which make a page's cost independent of the size of the catalog.
--
-- A shelf is the files of one type in one scope, in or out of the trash. Each shelf is indexed in each
-- sort order, and a page merges up to three shelves. Indexing a hash keeps long ids out of the indexes;
-- the page checks the real values too, so a collision shows nothing.
CREATE FUNCTION satchel.shelf(scope text, file_type text, trashed boolean) RETURNS bigint
  LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN hashtextextended(scope || '/' || file_type, trashed::int);

-- Orders files whose sort values are equal. It is a quarter of the id's size, in nine indexes.
CREATE FUNCTION satchel.tiebreak(file_id text) RETURNS bigint
  LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN hashtextextended(file_id, 0);

-- Stored, so that a write works each out once and not for every index.
ALTER TABLE satchel.conversation_files
  ADD space_shelf bigint NOT NULL GENERATED ALWAYS AS (satchel.shelf(space_id, file_type, trashed_at IS NOT NULL)) STORED,
  ADD mailbox_shelf bigint NOT NULL
    GENERATED ALWAYS AS (satchel.shelf(space_id || '/' || mailbox_id, file_type, trashed_at IS NOT NULL)) STORED,
  ADD conversation_shelf bigint NOT NULL GENERATED ALWAYS AS (
    satchel.shelf(space_id || '/' || mailbox_id || '/' || coalesce(conversation_id, '_'), file_type, trashed_at IS NOT NULL)
  ) STORED,
  ADD tiebreak bigint NOT NULL GENERATED ALWAYS AS (satchel.tiebreak(file_id)) STORED;
