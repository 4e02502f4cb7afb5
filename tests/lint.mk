# make lint checks every C file; LINT_FILES='a.c b.h' picks some.
LINT_FILES ?= $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h')
TIDY_CFLAGS = -std=c11 -Iext -I$(BUILD)/gen

.PHONY: lint format
lint: $(GENERATED)
	clang-format --dry-run --Werror $(LINT_FILES)
	$(CC) $(COPYEXT_CFLAGS) -Werror -fsyntax-only $(filter ext/%.c,$(LINT_FILES)) ext/copyext.h
	printf '%s\n' $(filter %.c,$(LINT_FILES)) | xargs -r -P $(JOBS) -I{} clang-tidy --quiet {} -- $(TIDY_CFLAGS)

format:
	clang-format -i $(LINT_FILES)
