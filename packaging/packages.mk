# make deb                 writes a Debian package of all that `make install` installs to build/dist
# make wheel               writes the Python package there
# make npm                 writes the npm package there
# make packages            writes all three

DIST ?= $(BUILD)/dist
PYTHON ?= /usr/bin/python3
PYTHON_PACKAGE ?= $(BUILD)/python/copyext
DEB_ROOT = $(BUILD)/deb/debian/copyext
BUNDLED := $(BUILD)/bundled/copyext.so packaging/utf8proc-notice.txt

.PHONY: packages deb wheel npm python-package version
packages: deb wheel npm

version:
	@echo $(VERSION)

# For packages that cannot depend on the system's utf8proc: it is linked in, and not exported.
$(BUILD)/bundled/copyext.so: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared -s $(CFLAGS) $(LDFLAGS) -Wl,-z,nodelete,-z,defs,--exclude-libs,ALL -o $@ $^ \
	  -l:libutf8proc.a

# dpkg-shlibdeps wants to run beside a debian/control, though it needs nothing from it.
deb: MULTIARCH_LIB = /usr/lib/$(shell dpkg-architecture -q DEB_HOST_MULTIARCH)
deb: $(EXTENSION) $(STATIC_LIBRARY)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(DEB_ROOT) PREFIX=/usr LIBDIR=$(MULTIARCH_LIB)
	strip --strip-unneeded $(DEB_ROOT)$(MULTIARCH_LIB)/copyext.so
	strip --strip-debug $(DEB_ROOT)$(MULTIARCH_LIB)/libcopyext.a
	mkdir -p $(DIST) && install -d $(DEB_ROOT)/DEBIAN && touch $(DEB_ROOT)/../control
	depends=$$(cd $(BUILD)/deb && dpkg-shlibdeps -O debian/copyext$(MULTIARCH_LIB)/copyext.so) && \
	sed -e "s/@VERSION@/$(VERSION)/" -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
	  -e "s/@SIZE@/$$(du -sk $(DEB_ROOT)/usr | cut -f 1)/" -e "s/@DEPENDS@/$${depends#*=}/" \
	  packaging/debian/control.in >$(DEB_ROOT)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(DIST)

# The files that packaging/python/backend.py puts in the wheel.
python-package: $(BUNDLED) $(addprefix packaging/python/copyext/,__init__.py py.typed)
	install -D -m 644 -t "$(PYTHON_PACKAGE)" $^

wheel: $(BUNDLED)
	+PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pip wheel --quiet --no-index --wheel-dir $(DIST) .

npm: $(BUNDLED) $(wildcard packaging/npm/*)
	rm -rf $(BUILD)/npm && mkdir -p $(DIST)
	install -D -m 644 -t $(BUILD)/npm $^
	install -m 644 docs/node.md $(BUILD)/npm/README.md
	cd $(BUILD)/npm && npm pkg set version=$(VERSION) "os[]=$$(node -p process.platform)" \
	  "cpu[]=$$(node -p process.arch)" && npm pack --silent --pack-destination "$(abspath $(DIST))"
