import { wordSet } from "./keywords.ts";

function aliases(groups: string): ReadonlyMap<string, string> {
  return new Map(
    groups.split(",").flatMap((group) => {
      const [usual = "", ...others] = wordSet(group);
      return others.map((other) => [other, usual] as const);
    }),
  );
}

/** A server prints one spelling for all the words that share a token, and often not the usual one. */
export const PRINTED_WORDS = aliases(`
  distinct distinctrow, user system_user, second sql_tsi_second, minute sql_tsi_minute, hour sql_tsi_hour,
  day sql_tsi_day, week sql_tsi_week, month sql_tsi_month, quarter sql_tsi_quarter, year sql_tsi_year,
  varchar varcharacter
`);

/** Bare words and operators with one meaning, by the spelling that stands for them in a shape. */
export const SYNONYMS = new Map([
  ...PRINTED_WORDS,
  ...aliases(`
    != <>, and &&, char character, int integer int4, decimal dec, float float4, double float8, regexp rlike,
    database schema, databases schemas, explain describe, now current_timestamp localtime localtimestamp,
    curdate current_date, curtime current_time
  `),
]);

/** The same for function names, which are ordinary names anywhere but before a parenthesis. */
export const FUNCTION_SYNONYMS = aliases(`
  substring substr mid, std stddev stddev_pop, variance var_pop, user session_user system_user
`);

/** Words that a server cannot tell apart in a digest, although they may be different columns. */
export const CONFUSED_WORDS = aliases("fields columns, any some");

/** Keywords that are likely names for a table. A server prints them in capitals however they were written. */
export const KEYWORD_TABLES = wordSet(`
  account action admin attribute authors backup block cache chain channel client code comment component connection
  context contributors data date day definition description directory engine engines errors event events export fields
  file filter format hash history host hosts import indexes instance language level list locks log logs master member
  month name names network options organization owner package page parser password path period phase plugin plugins point port
  privileges process profile profiles proxy query reference relay resource role schedule sequence server session share
  snapshot source statement status storage stream subject tables text ties time transaction triggers type types url
  user value variables view warnings week work year zone
`);

export const CHARSET_INTRODUCER =
  /^_(?:binary|ascii|utf8|utf8mb[34]|utf16|utf16le|utf32|ucs2|latin\d|cp\d+|gbk|big5|sjis)$/i;
