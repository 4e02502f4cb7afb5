# make picture             draws docs/copy.svg and docs/rows.svg again, with Graphviz

.PHONY: picture
picture: $(EXTENSION)
	LD_LIBRARY_PATH=$(BUILD) $(SQLITE3) -bail <docs/copy.sql >$(BUILD)/copy.dot
	dot -Tsvg -o docs/copy.svg $(BUILD)/copy.dot
	{ echo .load copyext; sed -n '/^CREATE TABLE user/,/^```/p' docs/rows.md | sed '$$d'; \
	  echo "SELECT row_dot('{\"project\": 1}', row_suggest('{\"project\": 1}'));"; } | \
	  LD_LIBRARY_PATH=$(BUILD) $(SQLITE3) -bail >$(BUILD)/rows.dot
	dot -Tsvg -o docs/rows.svg $(BUILD)/rows.dot
