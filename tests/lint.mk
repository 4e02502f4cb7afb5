# make lint                checks every C file; LINT_FILES='a.c b.h' picks some
# make format              formats them

LINT_FILES ?= $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h')
TIDY_CFLAGS = -std=c11 -Iext -I$(BUILD)/gen -DCOPYEXT_DEBUG $(TCL_CFLAGS)
# The analyzer's own limit on the paths of a function makes it several times as slow.
TIDY_CFLAGS += -Xclang -analyzer-config -Xclang max-nodes=50000
CHECK_SYNTAX = $(CC) $(COPYEXT_CFLAGS) -Werror -fsyntax-only $(filter ext/%.c,$(LINT_FILES)) ext/copyext.h

.PHONY: lint format
lint: $(GENERATED)
	clang-format --dry-run --Werror $(LINT_FILES)
	@# clang-format wraps a long comment badly. This finds where it has: wrap those by hand.
	! grep -nE '^\*[^*/]|^ \*[ /]' $(filter ext/% tests/%,$(LINT_FILES)) /dev/null
	$(CHECK_SYNTAX)
	$(CHECK_SYNTAX) -DCOPYEXT_DEBUG
	printf '%s\n' $(filter %.c,$(LINT_FILES)) | xargs -r -P $(JOBS) -I{} clang-tidy --quiet {} -- $(TIDY_CFLAGS)

format:
	clang-format -i $(LINT_FILES)
