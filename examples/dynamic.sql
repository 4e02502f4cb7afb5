-- The variables of a small interpreter: globals, a function call, an alias and a snapshot.
.load copyext

CREATE VIRTUAL TABLE var USING dynamic_pool;
CREATE TEMP TABLE scope AS SELECT pool_namespace('var', 'main') AS globals, NULL AS locals;

.print -- config.servers[1].port = 8080 creates everything on the way
SELECT pool_get(assign_keyed(globals, 'config', 'servers', 1, 'port', 8080)) FROM scope;
SELECT pool_get(globals) FROM scope;

.print -- a call gets its argument by reference
UPDATE scope SET locals = pool_scope('var', globals);
SELECT pool_get(bind_keyed(locals, 'server', lookup_keyed(globals, 'config', 'servers', -1)))
FROM scope;

.print -- it keeps a snapshot, then changes the argument
SELECT pool_get(bind_keyed(locals, 'before', deep_copy(lookup_keyed(locals, 'server')))) FROM scope;
SELECT pool_get(assign_keyed(locals, 'server', 'port', json('[80, 443]'))) FROM scope;
SELECT key, pool_get(ref) FROM scope, pool_each(locals);

.print -- it returns: its locals are freed, and the caller sees the change
SELECT count(*) || ' values' FROM var;
SELECT 'released' FROM scope WHERE pool_release(locals);
SELECT count(*) || ' values' FROM var;
SELECT pool_get(globals, 'config') FROM scope;
