-- The time-series store. Prisma does not model it; packages/db/src/history is its only reader and writer.
-- Times are milliseconds since 1970 UTC. The packed values are described in packages/core/src/history/layout.ts.
CREATE SCHEMA history;

-- One row for each cluster with history. Locking it serialises the cluster's writes and roll-ups.
CREATE TABLE history.clusters (
  cluster_id integer PRIMARY KEY,
  first_ms bigint NOT NULL,
  last_ms bigint NOT NULL,
  -- The length of the last batch, and the shorter of the last two, which no single outage can stretch.
  last_batch_ms bigint NOT NULL,
  poll_ms bigint NOT NULL,
  -- For each tier, finest first: how far it has been rolled up.
  complete_until_ms bigint[] NOT NULL
) WITH (fillfactor = 20);

-- One row: for each tier, finest first, the time before which its partitions have been dropped.
CREATE TABLE history.retention (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  kept_from_ms bigint[] NOT NULL DEFAULT '{}'
);

-- What one bucket holds for ranking: each packed column has one sum for every query.
CREATE TABLE history.buckets (
  cluster_id integer NOT NULL,
  tier smallint NOT NULL,
  layout smallint NOT NULL,
  start_ms bigint NOT NULL,
  -- The length of the longest batch that has a share in the bucket.
  grain_ms bigint NOT NULL,
  -- The start and end of each stretch that was polled.
  polled bigint[] NOT NULL,
  calls bytea STORAGE EXTERNAL NOT NULL,
  unproxied bytea STORAGE EXTERNAL NOT NULL,
  hits bytea STORAGE EXTERNAL NOT NULL,
  refreshes bytea STORAGE EXTERNAL NOT NULL,
  call_time_us bytea STORAGE EXTERNAL NOT NULL,
  executions bytea STORAGE EXTERNAL NOT NULL,
  backend_time_us bytea STORAGE EXTERNAL NOT NULL,
  cpu_executions bytea STORAGE EXTERNAL NOT NULL,
  cpu_us bytea STORAGE EXTERNAL NOT NULL,
  PRIMARY KEY (cluster_id, tier, start_ms)
) PARTITION BY RANGE (tier, start_ms);

-- A bucket's records, histograms included, in order of key and cut into rows that are stored inline.
CREATE TABLE history.pages (
  cluster_id integer NOT NULL,
  tier smallint NOT NULL,
  kind smallint NOT NULL,
  start_ms bigint NOT NULL,
  last_key integer NOT NULL,
  keys integer[] NOT NULL,
  -- Where each record starts, and then where the last one ends, counted from 1.
  starts smallint[] NOT NULL,
  records bytea STORAGE EXTERNAL NOT NULL,
  PRIMARY KEY (cluster_id, tier, kind, start_ms, last_key)
) PARTITION BY RANGE (tier, start_ms);

-- A batch too long for the tiers finer than `home_tier`. Reads of those tiers work out their share of it.
CREATE TABLE history.spans (
  cluster_id integer NOT NULL,
  id bigint GENERATED ALWAYS AS IDENTITY,
  layout smallint NOT NULL,
  home_tier smallint NOT NULL,
  from_ms bigint NOT NULL,
  to_ms bigint NOT NULL,
  -- One element for each kind of record.
  records bytea[] NOT NULL,
  PRIMARY KEY (cluster_id, id)
);
CREATE INDEX ON history.spans (cluster_id, to_ms);

CREATE TABLE history.partitions (
  tier smallint NOT NULL,
  from_ms bigint NOT NULL,
  to_ms bigint NOT NULL,
  suffix text NOT NULL,
  PRIMARY KEY (tier, from_ms)
);

-- Attaching a finished table, unlike CREATE TABLE ... PARTITION OF, waits for no reader and no backup.
CREATE FUNCTION history.ensure_partition(new_tier smallint, new_from_ms bigint, new_to_ms bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  new_suffix text := format('%s_%s', new_tier, to_char(to_timestamp(new_from_ms / 1000) AT TIME ZONE 'UTC', 'YYYYMMDD_HH24MI'));
  parent text;
BEGIN
  IF EXISTS (SELECT FROM history.partitions WHERE tier = new_tier AND from_ms = new_from_ms) THEN
    RETURN;
  END IF;
  PERFORM pg_advisory_xact_lock(hashtextextended('history.partitions', 0));
  INSERT INTO history.partitions VALUES (new_tier, new_from_ms, new_to_ms, new_suffix) ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  FOREACH parent IN ARRAY ARRAY['buckets', 'pages'] LOOP
    EXECUTE format('CREATE TABLE history.%I (LIKE history.%I INCLUDING STORAGE)', parent || '_' || new_suffix, parent);
    EXECUTE format(
      'ALTER TABLE history.%I ATTACH PARTITION history.%I FOR VALUES FROM (%s, %s) TO (%s, %s)',
      parent, parent || '_' || new_suffix, new_tier, new_from_ms, new_tier, new_to_ms
    );
  END LOOP;
END
$$;
