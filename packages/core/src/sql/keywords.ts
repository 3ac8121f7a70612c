export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Words that neither MySQL nor MariaDB accepts as a bare name. */
export const RESERVED = wordSet(`
  add all alter analyze and as asc before between bigint binary blob both by call cascade case change char character
  check collate column condition constraint convert create cross current_date current_time current_timestamp
  current_user cursor database databases day_hour day_microsecond day_minute day_second dec decimal declare default
  delayed delete desc describe distinct distinctrow div double drop dual each else elseif except exists explain false
  fetch float for force foreign from fulltext grant group having high_priority hour_microsecond hour_minute hour_second
  if ignore in index infile inner insert int integer intersect interval into is join key keys kill leading left like
  limit lines load localtime localtimestamp lock low_priority match minute_microsecond minute_second mod natural not
  null numeric on optimize option or order outer outfile over partition precision primary procedure range read real
  recursive references regexp release rename repeat replace revoke right rlike rows second_microsecond select separator
  set show smallint sql_big_result sql_calc_found_rows sql_small_result straight_join table then tinyint to trailing
  trigger true union unique unlock unsigned update use using utc_date utc_time utc_timestamp values varbinary varchar
  when where while with write xor year_month
`);

/** Words that usually act as keywords, but are also valid names. */
export const CONTEXTUAL = wordSet(`
  against begin commit duplicate end escape following lateral nowait offset preceding rollback rollup savepoint
  sql_buffer_result sql_cache sql_no_cache unbounded window
`);
