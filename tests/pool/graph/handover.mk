# A program in which two threads pass graphs between their connections, for export.test.
test-programs: $(BUILD)/handover

$(BUILD)/handover: tests/pool/graph/handover.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $< -lsqlite3
