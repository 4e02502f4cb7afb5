# As much of C's grammar as it takes to find, and to change, the names in a file's outermost scope.

set c_tokens {
  {/\*(?:[^*]|\*+[^*/])*\*+/} {//[^\n]*}
  {"(?:[^"\\]|\\.)*"} {'(?:[^'\\]|\\.)*'}
  {#(?:[^\n\\/]|\\.|/(?!\*))*}
  {\w+} {\s+} -> .
}

# Joined, the tokens are TEXT again. A preprocessor directive is one token.
proc tokenize {text} {
  regexp -all -inline -- [join $::c_tokens |] $text
}

proc is_name {token} {
  regexp {^[A-Za-z_]\w*$} $token
}

# The name that TOKEN defines, if it is a #define.
proc macro_name {token} {
  lindex [regexp -inline {^#\s*define\s+(\w+)} $token] 1
}

# The positions of the tokens that are not space, comments or directives.
proc code_positions {tokens} {
  lsearch -all -not -regexp $tokens {^(?:\s|#|/\*|//)}
}

# Where the bracket that opens at CODE's position AT closes.
proc closing {code at} {
  for {set depth 0} {$at < [llength $code]} {incr at} {
    switch -- [lindex $code $at] {
      ( - \[ - \{ { incr depth }
      ) - \] - \} { if {[incr depth -1] == 0} { return $at } }
    }
  }
  error "a bracket is never closed"
}

# The position of the next of STOPS in CODE that is outside any bracket opened from AT on.
proc skip_to {code at stops} {
  for {} {$at < [llength $code] && [lindex $code $at] ni $stops} {incr at} {
    if {[lindex $code $at] in {( \[ \{}} { set at [closing $code $at] }
  }
  return $at
}

# The tags and enumeration constants that CODE, a type with its body, defines.
proc type_names {code} {
  set found {}
  foreach at [lsearch -all -regexp $code {^(?:struct|union|enum)$}] {
    set keyword [lindex $code $at]
    if {[lindex $code $at+2] eq "\{"} { lappend found [lindex $code [incr at]] }
    if {$keyword ne "enum" || [lindex $code [incr at]] ne "\{"} continue
    while {[is_name [lindex $code $at+1]] && [lindex $code $at] ne "\}"} {
      lappend found [lindex $code $at+1]
      set at [skip_to $code [expr {$at + 1}] {, \}}]
    }
  }
  return $found
}

# A dict from each kind to a dict from each name to the position at which its declaration starts.
#   private    a macro, type, enumeration constant, or anything static
#   forward    a structure without its members
#   function   a function with external linkage
#   variable   a variable with external linkage
proc file_scope_names {tokens} {
  set names {private {} forward {} function {} variable {}}
  foreach at [lsearch -all -regexp $tokens {^#\s*define}] {
    dict set names private [macro_name [lindex $tokens $at]] $at
  }
  set positions [code_positions $tokens]
  set code [lmap at $positions { lindex $tokens $at }]
  set first 0
  set private 0
  for {set at 0} {$at < [llength $code]} {incr at} {
    lassign [lrange $code $at $at+2] token next after
    set start [lindex $positions $first]
    set ended [expr {$token eq ";"}]
    if {$token in {static typedef}} {
      set private 1
    } elseif {$token in {struct union enum}} {
      if {"\{" in [list $next $after]} {
        set end [closing $code [expr {$at + ($next eq "\{" ? 1 : 2)}]]
        foreach name [type_names [lrange $code $at $end]] { dict set names private $name $start }
        set at $end
      } else {
        dict set names forward $next $start
        incr at [expr {$after eq $next ? 2 : 1}]
      }
    } elseif {$token eq "="} {
      set at [expr {[skip_to $code $at {, ;}] - 1}]
    } elseif {$token in {\[ \{} || ($token eq "(" && $next ne "*")} {
      set at [closing $code $at]
      set ended [expr {$token eq "\{"}]
    } elseif {$at > $first && [is_name $token] && ![string match __* $token]} {
      set is_function [expr {$next eq "(" && $after ne "*"}]
      if {$is_function || $next in {\[ = , ; )}} {
        dict set names [expr {$private ? "private" : $is_function ? "function" : "variable"}] \
          $token $start
      }
    }
    if {$ended} { lassign [list [expr {$at + 1}] 0] first private }
  }
  return $names
}

# TOKENS with each name in the dict RENAMED replaced, except as a structure's member.
proc rename_tokens {tokens renamed} {
  if {$renamed eq ""} { return $tokens }
  foreach at [lsearch -all $tokens #*] {
    set directive [tokenize [string range [lindex $tokens $at] 1 end]]
    if {[lindex $directive 0] eq "include"} continue
    lset tokens $at #[join [rename_tokens $directive $renamed] ""]
  }
  set positions [code_positions $tokens]
  set code [lmap at $positions { lindex $tokens $at }]
  set members_end -1
  for {set at 0} {$at < [llength $code]} {incr at} {
    set token [lindex $code $at]
    if {$token in {struct union} && "\{" in [lrange $code $at+1 $at+2]} {
      set members_end [expr {max($members_end, [closing $code $at])}]
    }
    if {![dict exists $renamed $token] || [lindex $code $at-1] in {. ->}} continue
    if {$at < $members_end && [lindex $code $at+1] in {; , \[ ) :}} continue
    lset tokens [lindex $positions $at] [dict get $renamed $token]
  }
  return $tokens
}
