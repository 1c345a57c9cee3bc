-- Pages of a listing or a search. For each level and sort there is one index, and for each order the functions
-- page_{level}_{sort}_{order} and search_{level}_{sort}_{order}, which may call rank_{sort}_{order}.
--
-- As functions they keep their plans behind any pooler, and can forbid the planner to sort a shelf.

-- What a File is made from.
CREATE TYPE satchel.listed_file AS (
  s3_key text, file_id text, filename text, content_type text, size_bytes bigint, state text, source text, source_ref text,
  created_by text, created_at timestamptz, updated_at timestamptz, trashed_at timestamptz, last_modified timestamptz
);

DO $generate$
DECLARE
  level text;
  sort record;
  way record;
  columns CONSTANT text := (
    SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'satchel.listed_file'::regclass);
  parameters text;
  -- What a page and a search share: their declaration, and the query for the next `reach` files.
  preamble CONSTANT text := $$
    RETURNS SETOF satchel.listed_file LANGUAGE plpgsql STABLE
    SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan
    AS $body$ DECLARE
      first_key CONSTANT text := scope || '/';
      past_keys CONSTANT text := scope || '0';
      lines CONSTANT jsonb := satchel.erasure_lines(scope);
  $$;
  in_order text;
BEGIN
  FOR sort IN SELECT * FROM (VALUES
    ('created', 'created_at', 'timestamptz'), ('name', 'folded_name', 'text'), ('size', 'size_bytes', 'bigint')
  ) AS sorts (name, field, type) LOOP
    parameters := format('scope text, only_type text, in_trash boolean, after_value %s, after_id text, most bigint', sort.type);

    FOR way IN SELECT * FROM (VALUES ('asc', '>'), ('desc', '<')) AS ways (name, beyond) LOOP
      EXECUTE format($$
        CREATE FUNCTION satchel.rank_%1$s_%2$s(%3$s, term text) RETURNS SETOF satchel.conversation_files LANGUAGE plpgsql STABLE
        SET enable_sort = on SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
        SET work_mem = '32MB'
        AS $body$ DECLARE
          wanted CONSTANT bigint[] := satchel.grams_to_seek(term, scope);
          scope_gram CONSTANT bigint := satchel.scope_gram(scope);
          after_tiebreak CONSTANT bigint := satchel.tiebreak(after_id);
        BEGIN
          RETURN QUERY SELECT file.* FROM (
            SELECT file_id, %4$I AS value, tiebreak FROM (
              SELECT * FROM satchel.names WHERE satchel.grams(folded_name, true) || ARRAY[space, mailbox, conversation] @> wanted
              UNION ALL
              SELECT name.* FROM satchel.conversation_files file, satchel.name_of(file) AS name
              WHERE satchel.is_uninspected(file) AND starts_with(file.s3_key, scope || '/') IS TRUE
            ) AS candidates
            WHERE scope_gram IN (space, mailbox, conversation) AND trashed = in_trash AND (only_type IS NULL OR file_type = only_type)
              AND strpos(folded_name, term) > 0 AND (%4$I, tiebreak) %5$s (after_value, after_tiebreak)
            ORDER BY value %2$s, tiebreak %2$s LIMIT most
          ) AS found JOIN satchel.conversation_files file USING (file_id)
          WHERE starts_with(file.s3_key, scope || '/') IS TRUE
          ORDER BY value %2$s, found.tiebreak %2$s;
        END $body$
      $$, sort.name, way.name, parameters, sort.field, way.beyond);
    END LOOP;

    FOREACH level IN ARRAY '{space,mailbox,conversation}'::text[] LOOP
      EXECUTE format($$
        CREATE INDEX files_of_%1$s_by_%2$s ON satchel.conversation_files (%1$s_shelf, %3$I, tiebreak) WHERE state <> 'gone'
      $$, level, sort.name, sort.field);

      FOR way IN SELECT * FROM (VALUES ('asc', '>'), ('desc', '<')) AS ways (name, beyond) LOOP
        SELECT format('(%1$s) AS shelves ORDER BY %2$I %3$s, tiebreak %3$s LIMIT reach', string_agg(format($$(
          SELECT %6$s, folded_name, tiebreak FROM satchel.conversation_files
          WHERE coalesce(only_type, %1$L) = %1$L AND state <> 'gone'
            AND %2$s_shelf = satchel.shelf(scope, %1$L, in_trash)
            AND (s3_key >= first_key AND s3_key < past_keys) IS TRUE AND file_type = %1$L
            AND (%3$I, tiebreak) %5$s (after_value, satchel.tiebreak(after_id))
            AND (lines IS NULL OR NOT satchel.is_behind(lines, space_id, mailbox_id, conversation_id, written_at))
          ORDER BY %3$I %4$s, tiebreak %4$s LIMIT reach
        )$$, file_type, level, sort.field, way.name, way.beyond, columns), ' UNION ALL '), sort.field, way.name)
        INTO in_order FROM unnest('{artifact,attachment,upload}'::text[]) AS file_type;

        EXECUTE format($$
          CREATE FUNCTION satchel.page_%1$s_%2$s_%3$s(%4$s) %5$s
            reach ALIAS FOR most;
          BEGIN
            RETURN QUERY SELECT %6$s FROM %7$s;
          END $body$;

          CREATE FUNCTION satchel.search_%1$s_%2$s_%3$s(%4$s, term text) %5$s
            -- How many files to read in order before the names are asked, which know nothing of erasures. NULL for all.
            reach bigint := CASE WHEN lines IS NULL AND satchel.names_are_current() THEN 8 * most END;
            given bigint := 0;
            more bigint;
          BEGIN
            FOR walk IN 1..2 LOOP
              RETURN QUERY SELECT %6$s FROM (SELECT * FROM %7$s) AS walked
              WHERE strpos(folded_name, term) > 0 OFFSET given LIMIT most - given;
              GET DIAGNOSTICS more = ROW_COUNT;
              given := given + more;
              IF given = most OR reach IS NULL OR term = '' THEN
                RETURN;
              END IF;
              -- Where one file in a hundred matches, reading on costs less than ranking every match.
              EXIT WHEN given * 100 < reach;
              reach := 150 * most;
            END LOOP;
            RETURN QUERY SELECT %6$s
            FROM satchel.rank_%2$s_%3$s(scope, only_type, in_trash, after_value, after_id, most, term) OFFSET given;
          END $body$
        $$, level, sort.name, way.name, parameters, preamble, columns, in_order);
      END LOOP;
    END LOOP;
  END LOOP;
END $generate$;
