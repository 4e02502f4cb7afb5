# What the tests of dynamic values share.
source [file dirname [info script]]/harness.tcl

schema {
  CREATE VIRTUAL TABLE var USING dynamic_pool;
  CREATE VIRTUAL TABLE npc USING pool(name TEXT, hp INTEGER, friend REF npc, party REF npc[],
                                      notes REF var, extra REF, seen WEAK var);
  CREATE VIRTUAL TABLE socket USING pool(fd INTEGER HANDLE);
}

# A new dynamic value made from JSON text, and the value at a ref as pool_get gives it.
proc make {json} { one {pool_add('var', json(CAST($json AS TEXT)))} }
proc get {ref} { one {pool_get($ref)} }

proc live {{pool var}} { one "count(*) FROM $pool" }
