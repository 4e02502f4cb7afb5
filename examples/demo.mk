# make demo                copies a scene, and then rows of ordinary tables; SCENE=file.gltf picks the scene

SCENE ?= examples/scene.gltf
export SCENE
DEMO_SHELL = LD_LIBRARY_PATH=$(abspath $(BUILD))$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} $(SQLITE3) -init /dev/null -batch

# The path goes in as hexadecimal, so that no character of it can be taken for SQL.
.PHONY: demo
demo: $(EXTENSION)
	@path=$$(printf %s "$$SCENE" | od -An -v -tx1 | tr -d ' \n'); \
	$(DEMO_SHELL) -cmd ".parameter set @scene \"CAST(x'$$path' AS TEXT)\"" <examples/scene.sql
	@printf '\n== Rows of ordinary tables: a project, with its labels and cards\n'
	@$(DEMO_SHELL) <examples/copy_rows.sql
