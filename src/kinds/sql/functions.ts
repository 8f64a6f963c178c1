import type { Dialect } from '../types.js';
import { wordSet } from './tree.js';

// Built-in functions that change nothing, open no file, wait for nothing and run no query of their own.
// A name that ends in `*` stands for a family.

const SHARED = `
  abs acos acosh asin asinh atan atan2 atanh avg cast ceil ceiling char char_length character_length coalesce concat
  concat_ws cos cosh cot count cume_dist current_date current_time current_timestamp date degrees dense_rank exists exp
  extract first_value floor format greatest grouping lag last_value lead least left length ln log log10 log2 lower lpad
  ltrim max md5 min mod now nth_value ntile nullif octet_length percent_rank pi position pow power radians rank repeat
  replace reverse right round row row_number rpad rtrim sign sin sinh soundex sqrt stddev stddev_pop stddev_samp
  string_agg substr substring sum tan tanh time timestamp trim trunc upper var_pop var_samp variance any all some ascii
  bit_and bit_or bit_xor bit_length version json json_array json_array_length json_object json_value json_table`;

/** Date and null helpers that models carry from one dialect to another. Where one is missing, the engine says so. */
const BORROWED = `
  year quarter month week day hour minute second strftime julianday datetime datediff timestampdiff date_format date_add
  date_sub date_part date_trunc curdate getdate to_char to_date str_to_date age ifnull isnull nvl iif instr len
  group_concat`;

const POSTGRES = `
  acosd age array_agg array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position
  array_positions array_prepend array_remove array_replace array_reverse array_sample array_shuffle array_sort
  array_to_json array_to_string array_to_tsvector array_upper asind atand atan2d any_value area bit_count bool bool_and
  bool_or box btrim cardinality casefold cbrt center chr circle clock_timestamp col_description convert convert_from
  convert_to corr cosd cotd covar_pop covar_samp crc32 current_database current_query current_schema current_schemas
  current_setting currval date_add date_bin date_part date_subtract date_trunc datemultirange daterange decode diameter
  digest div encode enum_first enum_last enum_range erf erfc every factorial family float4 float8 format_type gcd
  gen_random_uuid gen_random_bytes generate_series generate_subscripts get_bit get_byte has_any_column_privilege
  has_column_privilege has_database_privilege has_function_privilege has_schema_privilege has_sequence_privilege
  has_table_privilege hashtext height hmac host hostmask abbrev broadcast inet_client_addr inet_client_port inet_merge
  inet_same_family inet_server_addr inet_server_port initcap int2 int4 int8 int4range int8range is_normalized isempty
  isfinite justify_days justify_hours justify_interval lastval lcm like_escape line lower_inc lower_inf lseg make_date
  make_interval make_time make_timestamp make_timestamptz masklen min_scale mode multirange netmask network normalize
  npoints num_nonnulls num_nulls numnode numrange obj_description overlaps overlay parse_ident percentile_cont
  percentile_disc phraseto_tsquery plainto_tsquery point polygon querytree quote_ident quote_literal quote_nullable radius
  random random_normal range_agg range_intersect_agg range_merge regexp_count regexp_instr regexp_like regexp_match
  regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr regr_* row_to_json scale set_bit
  set_byte set_masklen setweight sha224 sha256 sha384 sha512 shobj_description similar_to_escape sind split_part
  starts_with statement_timestamp string_to_array string_to_table strip strpos system_user tand text timeofday timezone
  timestamptz to_ascii to_bin to_char to_date to_hex to_json to_jsonb to_number to_oct to_regclass to_regnamespace
  to_regproc to_regrole to_regtype to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim_array
  trim_scale ts_delete ts_filter ts_headline ts_lexize ts_rank ts_rank_cd tsrange tstzrange tsvector_to_array unaccent
  unistr unnest upper_inc upper_inf uuid_extract_timestamp uuid_extract_version uuid_generate_* uuidv4 uuidv7
  websearch_to_tsquery width width_bucket xmlagg xmlcomment xmlexists xpath xpath_exists
  json_agg* json_array_elements* json_build_* json_each* json_extract_path* json_object_* json_populate_record*
  json_strip_nulls json_to_record* json_typeof jsonb_agg* jsonb_array_elements* jsonb_array_length jsonb_build_*
  jsonb_contains jsonb_each* jsonb_exists* jsonb_extract_path* jsonb_insert jsonb_object* jsonb_path_*
  jsonb_populate_record* jsonb_pretty jsonb_set jsonb_set_lax jsonb_strip_nulls jsonb_to_record* jsonb_to_tsvector
  jsonb_typeof pg_backend_pid pg_blocking_pids pg_client_encoding pg_collation_for pg_column_size pg_conf_load_time
  pg_current_wal_lsn pg_database_size pg_encoding_to_char pg_function_is_visible pg_get_* pg_has_role pg_indexes_size
  pg_input_is_valid pg_is_in_recovery pg_last_* pg_partition_* pg_postmaster_start_time pg_relation_size pg_size_bytes
  pg_size_pretty pg_stat_get_* pg_table_is_visible pg_table_size pg_tablespace_size pg_total_relation_size
  pg_type_is_visible pg_typeof pg_wal_lsn_diff
  similarity word_similarity strict_word_similarity levenshtein metaphone dmetaphone difference akeys avals hstore
  hstore_to_json nlevel subpath ll_to_earth earth_distance earth_box time_bucket first last cosine_distance l2_distance
  inner_product vector_dims`;

/** The geometry functions that PostGIS and MySQL share. */
const GEOMETRY = `
  st_area st_asbinary st_asewkt st_asgeojson st_astext st_aswkt st_azimuth st_boundary st_buffer st_centroid st_collect
  st_contains st_convexhull st_coveredby st_covers st_crosses st_difference st_disjoint st_distance* st_dwithin
  st_endpoint st_envelope st_equals st_extent st_geogfrom* st_geohash st_geometrytype st_geomfrom* st_intersection
  st_intersects st_isempty st_isvalid st_latitude st_length st_longitude st_makeenvelope st_makeline st_makepoint
  st_overlaps st_perimeter st_point* st_setsrid st_simplify st_srid st_startpoint st_touches st_transform st_union
  st_within st_x st_y st_z`;

const SQLITE = `
  bm25 changes datetime glob group_concat hex highlight if ifnull iif instr julianday last_insert_rowid like likelihood
  likely match matchinfo median offsets percentile percentile_cont percentile_disc printf quote random randomblob regexp
  snippet sqlite_compileoption_get sqlite_compileoption_used sqlite_offset sqlite_source_id sqlite_version strftime
  timediff total total_changes typeof unhex unicode unistr unistr_quote unixepoch unlikely zeroblob generate_series
  json_* jsonb jsonb_* pragma_table_* pragma_index_* pragma_foreign_key_* pragma_database_list pragma_function_list
  pragma_collation_list pragma_compile_options pragma_page_count pragma_page_size pragma_user_version`;

const MYSQL = `
  adddate addtime aes_decrypt aes_encrypt any_value bin bin_to_uuid binary bit_count charset coercibility collation
  compress connection_id conv convert convert_tz crc32 curdate current_role current_user curtime database date_add
  date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear default elt export_set extractvalue field
  find_in_set format_bytes found_rows from_base64 from_days from_unixtime get_format group_concat hex hour if ifnull
  inet6_aton inet6_ntoa inet_aton inet_ntoa insert instr interval is_ipv4 is_ipv6 is_uuid isnull json_* last_day
  last_insert_id lcase localtime localtimestamp locate make_set makedate maketime match match_against mbrcontains
  mbrintersects mbrwithin microsecond mid minute month monthname oct ord period_add period_diff point quarter quote rand
  random_bytes regexp_instr regexp_like regexp_replace regexp_substr row_count schema sec_to_time second session_user sha
  sha1 sha2 space std str_to_date strcmp subdate substring_index subtime sysdate system_user time_format time_to_sec
  timediff timestampadd timestampdiff to_base64 to_days to_seconds truncate ucase uncompress uncompressed_length unhex
  unix_timestamp user utc_date utc_time utc_timestamp uuid uuid_short uuid_to_bin values week weekday weekofyear
  weight_string year yearweek`;

const HARMLESS: Readonly<Record<Dialect, string>> = {
  postgres: SHARED + BORROWED + POSTGRES + GEOMETRY,
  sqlite: SHARED + BORROWED + SQLITE,
  mysql: SHARED + BORROWED + MYSQL + GEOMETRY,
};

export const harmlessFunctions = (dialect: Dialect): string[] => [...wordSet(HARMLESS[dialect])];

/** Functions whose side effect is an ordinary write. */
export const WRITING_FUNCTION = /^(nextval|setval|pg_notify|pg_(try_)?advisory_\w+|get_lock|release_lock)$/;
