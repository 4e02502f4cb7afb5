# What the tests of row_advice, row_suggest and row_dot share.
source [file dirname [info script]]/rows.tcl

proc suggest {roots {options {{}}}} {
  one {row_suggest($roots, $options)}
}

# One option of the suggestion, as a list. An object gives its names and values in turn.
proc suggested {option roots {options {{}}}} {
  set all [suggest $roots $options]
  concat {*}[lmap {key value} [sql {SELECT key, value FROM json_each($all, '$.' || $option)}] {
    expr {[string is integer $key] ? [list $value] : [list $key $value]}
  }]
}

# The references that are suggested, sorted, each as its place and then its target. A place is a
# column with any path, "#" for member names, a separator in braces, or the type after an "=".
proc found {roots {options {{}}}} {
  set all [suggest $roots $options]
  sql {SELECT (value ->> 'from') || ifnull(value ->> 'path', '') || iif(value ->> 'names', '#', '')
              || ifnull('(' || (value ->> 'separator') || ')', '')
              || ifnull((SELECT '=' || w.value FROM json_each(r.value, '$.where') w), ''), value ->> 'to'
         FROM json_each($all, '$.references') r ORDER BY 1, 2}
}

# The subject, count and options of each finding of one kind.
proc advice {kind roots {options {{}}}} {
  sql {SELECT subject, count, options FROM row_advice($roots, $options) WHERE kind = $kind}
}

proc advice_message {kind roots {options {{}}}} {
  lindex [sql {SELECT message FROM row_advice($roots, $options) WHERE kind = $kind}] 0
}

# Copies with the suggested options as they are, and gives the number of rows written.
proc copy_as_suggested {roots {options {{}}}} {
  set all [suggest $roots $options]
  one {deep_copy_rows($roots, $all)}
}

# The tables that the suggested options take rows of, each with its count.
proc walk_as_suggested {roots {options {{}}}} {
  set all [suggest $roots $options]
  sql {SELECT source, count(*) FROM row_walk($roots, $all) GROUP BY 1 ORDER BY 1}
}
