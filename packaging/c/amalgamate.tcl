# Prints the sources as one C file: every header, each after those it includes, then every source.
# Usage: tclsh amalgamate.tcl 'INCLUDE_FOLDER...' SOURCE...
#
# The files then share one scope, and the program that links them has names of its own. So:
#   - a name that is private to a file, and recurs elsewhere, gets that file's path as a suffix
#   - a source's macros are undefined after it
#   - a function that a header declares becomes static, and a variable gets the prefix copyext_

source [file dirname [info script]]/scan.tcl

set public_header copyext.h
set sources [lassign $argv folders]
set headers {}

proc read_text {path} {
  set channel [open $path]
  fconfigure $channel -encoding utf-8
  try { return [read $channel] } finally { close $channel }
}

proc locate {name includer} {
  foreach folder [list [file dirname $includer] {*}$::folders] {
    if {[file exists $folder/$name]} { return $folder/$name }
  }
  error "$includer includes $name, which is in none of: $::folders"
}

# Fills tokens(PATH), names(PATH) and sees(PATH), the headers that PATH includes at any remove.
proc load_file {path} {
  global tokens names sees
  if {[info exists sees($path)]} return
  set sees($path) {}
  set text ""
  foreach line [split [read_text $path] \n] {
    if {![regexp {^#include "([^"]+)"} $line -> name]} {
      append text $line \n
    } elseif {[file extension $name] ne ".h"} {
      append text [read_text [locate $name $path]]
    } elseif {$name ne $::public_header} {
      set header [locate $name $path]
      load_file $header
      set sees($path) [lsort -unique [list {*}$sees($path) $header {*}$sees($header)]]
    }
  }
  set tokens($path) [tokenize [string trim [regsub -all {\n{3,}} $text \n\n]]]
  set names($path) [file_scope_names $tokens($path)]
  if {[file extension $path] eq ".h"} { lappend ::headers $path }
}

# Whether a file among PATHS declares NAME as one of KINDS.
proc declared_in {paths name {kinds {private forward function variable}}} {
  foreach path $paths {
    foreach kind $kinds {
      if {[dict exists $::names($path) $kind $name]} { return 1 }
    }
  }
  return 0
}

# The new names, as a dict, of what PATH declares.
proc renamings {path} {
  set is_header [expr {$path in $::headers}]
  set rivals [expr {$is_header ? $::headers : [concat $::headers $::sources]}]
  set rivals [lsearch -all -inline -exact -not $rivals $path]
  # A header's forward declaration stands for the structure that another header defines.
  set kinds [list private function variable {*}[expr {$is_header ? "" : "forward"}]]
  set suffix [regsub -all {\W} [join [lrange [file split $path] end-1 end] _] _]
  set result {}
  foreach name [dict keys [dict get $::names($path) private]] {
    if {[declared_in $::sees($path) $name] || ![declared_in $rivals $name $kinds]} continue
    dict set result $name ${name}_$suffix
  }
  if {$is_header} {
    foreach name [dict keys [dict get $::names($path) variable]] {
      dict set result $name copyext_$name
    }
  }
  return $result
}

proc print_file {path} {
  set renamed {}
  foreach file [list {*}$::sees($path) $path] { set renamed [dict merge $renamed $::new_names($file)] }
  set tokens [rename_tokens $::tokens($path) $renamed]
  puts "\n/************** [join [lrange [file split $path] end-1 end] /] **************/"
  if {$path in $::headers} {
    foreach start [lsort -unique [dict values [dict get $::names($path) function]]] {
      lset tokens $start "COPYEXT_PRIVATE [lindex $tokens $start]"
    }
    puts [join $tokens ""]
  } else {
    puts [join $tokens ""]
    foreach macro [lmap token $tokens { macro_name $token }] {
      if {$macro ne ""} { puts "#undef $macro" }
    }
  }
}

foreach path $sources { load_file $path }
foreach path [concat $headers $sources] { set new_names($path) [renamings $path] }

fconfigure stdout -encoding utf-8
puts "/* All of copyext in one file. It is generated: edit the sources instead.
 * Link it with utf8proc. Define SQLITE_CORE unless it is to be a loadable extension. */
#include \"$public_header\"

#define COPYEXT_PRIVATE static __attribute__((unused))
#define sqlite3_api copyext_sqlite3_api"
foreach path [concat $headers $sources] { print_file $path }
