# Runs the SQL examples of a source tree through the real shell. Source it after harness.tcl.
#
# The ```sql blocks of a page run in order on one connection. Each must print the ```text block that
# follows it directly, or else nothing.

# The paths of the README and of each page of the manual in TREE.
proc manual_pages {tree} {
  lsort [glob $tree/README.md $tree/docs/*.md $tree/docs/*/*.md]
}

# The code and the output of each example of the page at PATH.
proc page_examples {path} {
  set fence {```sql\n((?:(?!```).)*)```(?:\s*```text\n((?:(?!```).)*)```)?}
  lmap {block code output} [regexp -all -inline $fence [read_text $path]] { list $code $output }
}

# One script that runs EXAMPLES, and what it must print.
proc joined_examples {examples} {
  set script ".load copyext\n"
  set expected ""
  foreach example $examples {
    lassign $example code output
    append script ".print == example [incr number]\n" $code
    append expected "== example $number\n" $output
  }
  list $script [string trim $expected]
}

# A new folder that looks like TREE with LIBRARY built in it.
proc example_folder {tree library} {
  set folder [scratch_file {}]
  file mkdir $folder
  foreach name {sql examples} { file link $folder/$name $tree/$name }
  file link $folder/build [file dirname $library]
  return $folder
}

# What SCRIPT prints in FOLDER, with errors worded one way whatever the shell's version.
proc run_script {folder script {database :memory:}} {
  set library_path [join [list $folder/build {*}[setting LD_LIBRARY_PATH {}]] :]
  catch {
    exec sh -c {cd "$1" && LD_LIBRARY_PATH="$2" "$3" "$4" 2>&1; :} sh $folder $library_path $::shell \
      $database << $script
  } output
  regsub -all -line {^(?:Runtime error|Parse error|Error) near line \d+(?: of [^:]*)?: (.*?)$} $output {Error: \1} output
  regsub -all -line {^(Error: .*) \(\d+\)$} $output {\1} output
  return [string trim $output]
}
