# make test-release        builds the release, and holds today's build to its examples and databases

RELEASE_COMMIT := 5b817feb2078d870f7677b4eb6c01674dd116e59
RELEASE_SOURCE := $(RELEASE)/Makefile
RELEASED_EXTENSION := $(RELEASE)/build/copyext.so

.PHONY: test-release
test-release: $(RELEASED_EXTENSION)
	@$(MAKE) test T='$(or $(T),compat/release)'

$(RELEASE_SOURCE):
	mkdir -p $(@D)
	git archive --output $(@D).tar $(RELEASE_COMMIT)
	tar -x -f $(@D).tar -C $(@D) && rm $(@D).tar

# As a user built it, whatever this make was given.
$(RELEASED_EXTENSION): $(RELEASE_SOURCE)
	$(MAKE) $(if $(filter 1,$(V)),,-s) -C $(RELEASE) BUILD=build CFLAGS='$(DEFAULT_CFLAGS)' CPPFLAGS=
