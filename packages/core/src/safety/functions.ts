import { wordSet } from "../sql/keywords.ts";
import type { ReasonCode } from "./verdict.ts";

export type FunctionHazard = Extract<
  ReasonCode,
  "side-effect" | "session-state" | "unique-value" | "time-dependent" | "random"
>;

const HAZARDS: Record<FunctionHazard, string> = {
  "side-effect": `
    get_lock release_lock release_all_locks sleep benchmark load_file nextval setval master_pos_wait source_pos_wait
    master_gtid_wait wait_for_executed_gtid_set wait_until_sql_thread_after_gtids`,
  "session-state": `
    last_insert_id found_rows row_count connection_id current_user user session_user system_user current_role database
    schema lastval is_free_lock is_used_lock ps_current_thread_id ps_thread_id roles_graphml`,
  "unique-value": "uuid uuid_short uuid_v4 uuid_v7 sys_guid random_bytes",
  "time-dependent": `
    now sysdate curdate curtime current_date current_time current_timestamp localtime localtimestamp utc_date utc_time
    utc_timestamp`,
  random: "rand encrypt",
};

export const FUNCTION_HAZARDS: ReadonlyMap<string, FunctionHazard> = new Map(
  Object.entries(HAZARDS).flatMap(([hazard, names]) =>
    [...wordSet(names)].map((name) => [name, hazard as FunctionHazard] as const),
  ),
);

/** Built-in functions whose result follows from their arguments, and other words that come before a parenthesis. */
const HARMLESS = wordSet(`
  abs acos asin atan atan2 ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2 pi pow power radians
  round sign sin sqrt tan truncate bit_count greatest least coalesce ifnull nullif isnull nvl nvl2 name_const cast

  ascii bin bit_length char_length character_length chr concat concat_ws elt export_set field find_in_set format
  from_base64 hex instr lcase length lengthb locate lower lpad ltrim make_set mid oct octet_length ord position quote
  regexp_instr regexp_like regexp_replace regexp_substr reverse rpad rtrim soundex space strcmp substr substring
  substring_index to_base64 trim ucase unhex upper weight_string charset coercibility collation natural_sort_key sformat
  extractvalue updatexml format_bytes format_pico_time

  adddate addtime add_months convert_tz date date_add date_format date_sub datediff day dayname dayofmonth dayofweek
  dayofyear extract from_days from_unixtime get_format hour last_day makedate maketime microsecond minute month
  monthname period_add period_diff quarter sec_to_time second str_to_date subdate subtime time time_format time_to_sec
  timediff timestamp timestampadd timestampdiff to_char to_days to_seconds unix_timestamp week weekday weekofyear year
  yearweek sql_tsi_second sql_tsi_minute sql_tsi_hour sql_tsi_day sql_tsi_week sql_tsi_month sql_tsi_quarter sql_tsi_year

  any_value avg bit_and bit_or bit_xor count group_concat grouping max min std stddev stddev_pop stddev_samp sum var_pop
  var_samp variance cume_dist dense_rank first_value lag last_value lead median nth_value ntile percent_rank
  percentile_cont percentile_disc rank row_number

  json_array json_array_append json_array_insert json_arrayagg json_compact json_contains json_contains_path json_depth
  json_detailed json_equals json_exists json_extract json_insert json_keys json_length json_loose json_merge
  json_merge_patch json_merge_preserve json_normalize json_object json_objectagg json_overlaps json_pretty json_query
  json_quote json_remove json_replace json_schema_valid json_schema_validation_report json_search json_set
  json_storage_free json_storage_size json_table json_type json_unquote json_valid json_value

  aes_decrypt aes_encrypt compress md5 sha sha1 sha2 uncompress uncompressed_length bin_to_uuid uuid_to_bin is_uuid
  inet_aton inet_ntoa inet6_aton inet6_ntoa is_ipv4 is_ipv4_compat is_ipv4_mapped is_ipv6 version
  string_to_vector vector_to_string vector_dim

  point linestring polygon multipoint multilinestring multipolygon geomcollection geometrycollection mbrcontains
  mbrcoveredby mbrcovers mbrdisjoint mbrequals mbrintersects mbroverlaps mbrtouches mbrwithin st_area st_asbinary
  st_asgeojson st_astext st_aswkb st_aswkt st_buffer st_centroid st_contains st_convexhull st_crosses st_difference
  st_disjoint st_distance st_distance_sphere st_endpoint st_envelope st_equals st_geohash st_geometryfromtext
  st_geometrytype st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersection st_intersects st_isempty st_isvalid
  st_latitude st_length st_linefromtext st_longitude st_makeenvelope st_numpoints st_overlaps st_pointfromtext
  st_pointn st_polyfromtext st_polygonfromtext st_simplify st_srid st_startpoint st_touches st_transform st_union
  st_within st_x st_y

  any some row of columns against lateral datetime nchar sql_no_cache sql_cache sql_buffer_result
`);

export function isHarmlessFunction(name: string): boolean {
  return HARMLESS.has(name);
}
