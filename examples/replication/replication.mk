# make demo-litestream     replicates a scene to a folder, and restores it
# make demo-dqlite         runs three nodes on loopback, and kills the leader

LITESTREAM ?= $(BUILD)/litestream/bin/litestream
DQLITE_NODE := $(BUILD)/dqlite_node

.PHONY: demo-litestream demo-dqlite
demo-litestream: $(EXTENSION) $(filter $(BUILD)/%,$(LITESTREAM))
	@COPYEXT=$(abspath $(EXTENSION)) LITESTREAM=$(LITESTREAM) examples/replication/litestream.sh

demo-dqlite: $(DQLITE_NODE)
	@PYTHON=$(PYTHON) examples/replication/dqlite.sh $(DQLITE_NODE)

$(BUILD)/litestream/bin/litestream:
	micromamba create -y -q -p $(abspath $(BUILD))/litestream --override-channels -c conda-forge \
	  'litestream=0.5'

$(DQLITE_NODE): examples/replication/dqlite_node.c $(BUILD)/libcopyext.a
	$(CC) -std=c11 -Iext $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ldqlite -lsqlite3 -lutf8proc
