# make picture             draws the manual's pictures again, with Graphviz

.PHONY: picture
picture: $(EXTENSION)
	LD_LIBRARY_PATH=$(BUILD) $(SQLITE3) -bail <docs/pictures/copy.sql >$(BUILD)/copy.dot
	dot -Tsvg -o docs/pictures/copy.svg $(BUILD)/copy.dot
	{ echo .load copyext; sed -n '/^CREATE TABLE user/,/^```/p' docs/guides/rows.md | sed '$$d'; \
	  echo "SELECT row_dot('{\"project\": 1}', row_suggest('{\"project\": 1}'));"; } | \
	  LD_LIBRARY_PATH=$(BUILD) $(SQLITE3) -bail >$(BUILD)/rows.dot
	dot -Tsvg -o docs/pictures/rows.svg $(BUILD)/rows.dot
