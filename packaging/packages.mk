# make deb                 writes a Debian package of all that `make install` installs to build/dist
# make wheel               writes the Python package there; TARGET=windows picks another platform
# make npm                 writes the npm package there; TARGET likewise
# make packages            writes all three

DIST ?= $(BUILD)/dist
PYTHON ?= /usr/bin/python3
PYTHON_PACKAGE ?= $(BUILD)/python/copyext
DEB_ROOT = $(BUILD)/deb/debian/copyext

# One of the TARGETS of ports.mk, or this machine.
TARGET = native
native.library := $(BUILD)/bundled/$(LIBRARY_NAME)
native.node = $(shell node -p '`$${process.platform} $${process.arch}`')
ifeq ($(SYSTEM),Darwin)
native.wheel = macosx_$(shell sw_vers -productVersion | cut -d . -f 1)_0_$(shell uname -m)
endif
ifeq ($($(TARGET).library),)
$(error TARGET is '$(TARGET)', but must be one of: native $(TARGETS))
endif
BUNDLED := $($(TARGET).library) packaging/utf8proc-notice.txt

.PHONY: packages deb wheel npm python-package npm-package version wheel-platform
packages: deb wheel npm

version:
	@echo $(VERSION)

# Nothing, where Python's own name for this machine is right.
wheel-platform:
	@echo $($(TARGET).wheel)

# For packages that cannot depend on the system's utf8proc: it is linked in, and not exported.
$(native.library): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(STAY_LOADED) $(UTF8PROC_INSIDE)

# The Debian package is signed off by the author of the last commit, unless MAINTAINER says otherwise.
MAINTAINER ?= $(or $(shell git log -1 --format='%an <%ae>' 2>/dev/null),\
  $(error this is no git checkout, so give MAINTAINER='Name <address>'))
DEB_DATE = $(shell git log -1 --format=%cD 2>/dev/null || date -R)

# dpkg-shlibdeps wants to run beside a debian/control, though it needs nothing from it.
deb: MULTIARCH_LIB = /usr/lib/$(shell dpkg-architecture -q DEB_HOST_MULTIARCH)
deb: $(EXTENSION) $(STATIC_LIBRARY)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(DEB_ROOT) PREFIX=/usr LIBDIR=$(MULTIARCH_LIB)
	strip --strip-unneeded $(DEB_ROOT)$(MULTIARCH_LIB)/copyext.so
	strip --strip-debug $(DEB_ROOT)$(MULTIARCH_LIB)/libcopyext.a
	printf 'copyext (%s) unstable; urgency=medium\n\n  * %s\n\n -- %s  %s\n' $(VERSION) \
	  'Built from the source, whose git history lists the changes.' "$(MAINTAINER)" '$(DEB_DATE)' | \
	  gzip -9n >$(DEB_ROOT)/usr/share/doc/copyext/changelog.gz
	mkdir -p $(DIST) && install -d $(DEB_ROOT)/DEBIAN && touch $(DEB_ROOT)/../control
	depends=$$(cd $(BUILD)/deb && dpkg-shlibdeps -O debian/copyext$(MULTIARCH_LIB)/copyext.so) && \
	sed -e "s/@VERSION@/$(VERSION)/" -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
	  -e "s/@SIZE@/$$(du -sk $(DEB_ROOT)/usr | cut -f 1)/" -e "s/@DEPENDS@/$${depends#*=}/" \
	  packaging/debian/control.in >$(DEB_ROOT)/DEBIAN/control
	printf 'Maintainer: %s\n' "$(MAINTAINER)" >>$(DEB_ROOT)/DEBIAN/control
	echo 'activate-noawait ldconfig' >$(DEB_ROOT)/DEBIAN/triggers
	cd $(DEB_ROOT) && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(DIST)

# The files that packaging/python/backend.py puts in the wheel.
python-package: $(BUNDLED) $(addprefix packaging/python/copyext/,__init__.py py.typed)
	mkdir -p "$(PYTHON_PACKAGE)"
	cp $^ "$(PYTHON_PACKAGE)"

wheel: $(BUNDLED)
	+PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pip wheel --quiet --no-index --wheel-dir $(DIST) .

# The files of the npm package. The package.json at the top asks for them too, for a git URL.
NPM_PACKAGE = $(BUILD)/npm/$(TARGET)
npm-package: $(BUNDLED) $(wildcard packaging/npm/*)
	rm -rf $(NPM_PACKAGE) && mkdir -p $(NPM_PACKAGE)
	cp $^ $(NPM_PACKAGE)
	cp docs/guides/node.md $(NPM_PACKAGE)/README.md
	chmod 644 $(NPM_PACKAGE)/*

# The tarball of another platform has that platform in its name.
npm: npm-package
	mkdir -p $(DIST)
	cd $(NPM_PACKAGE) && set -- $($(TARGET).node) && \
	  npm pkg set version=$(VERSION) "os[]=$$1" "cpu[]=$$2" && \
	  mv "$$(npm pack --silent)" \
	    "$(abspath $(DIST))/copyext-$(VERSION)$(if $(filter-out native,$(TARGET)),-$$1-$$2).tgz"
