# Row calls between the world and a second file, `other`. Source it after sweep.tcl.

set options {'{"into": "other", "follow": ["*"], "match": {"*": true}}'}
set export "SELECT deep_copy_rows('{\"main.project\": 1}', $options);"
set removal "SELECT deep_remove_rows('{\"main.project\": 1}', $options);"
set two_file_operations [dict create \
  into-empty [list $export] \
  into-filled [list $export {UPDATE main.project SET name = 'Q3';} $export] \
  back [list $export $removal {SELECT deep_copy_rows('{"other.*": true}', '{"into": "main"}');}] \
  refuse-into-empty [list {SELECT deep_copy_rows('{"main.project": 1}',
    '{"into": "other", "follow": ["*"], "columns": {"label.word": "null"}}');}]]

set other $scratch/other.db
trace add execution fresh_copy enter {apply {args { file delete $::other $::other-journal $::other-wal $::other-shm }}}

set attach "$connect_pools; ATTACH '$other' AS other; PRAGMA other.synchronous = OFF; PRAGMA other.page_size = 512;
  PRAGMA cache_size = 1; PRAGMA other.cache_size = 1; PRAGMA shrink_memory"
