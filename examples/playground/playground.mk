# make playground          serves a page that copies rows in the browser, on this machine only; PORT=8000

PORT = 8000
PLAYGROUND := $(BUILD)/playground
VIZ := $(BUILD)/sources/npm/@viz-js/viz@3.31.0

.PHONY: playground playground-files
playground: playground-files
	@$(PYTHON) -u -m http.server --bind 127.0.0.1 --directory $(PLAYGROUND) $(PORT)

playground-files: $(PLAYGROUND)/index.html

$(PLAYGROUND)/index.html: $(wildcard examples/playground/*) $(WASM_TARBALL) $(VIZ)/package.json
	rm -rf $(@D) && mkdir -p $(@D)
	cp $(filter-out %.mk,$(filter examples/%,$^)) $(WASM_PACKAGE)/sqlite3* $(VIZ)/dist/viz.js $(@D)
	cp $(WASM_PACKAGE)/*notice.txt $(WASM_PACKAGE)/Apache-2.0 $(@D)
