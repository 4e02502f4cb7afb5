# make picture             draws docs/copy.svg again, with Graphviz

.PHONY: picture
picture: $(EXTENSION)
	LD_LIBRARY_PATH=$(BUILD) $(SQLITE3) -bail <docs/copy.sql >$(BUILD)/copy.dot
	dot -Tsvg -o docs/copy.svg $(BUILD)/copy.dot
