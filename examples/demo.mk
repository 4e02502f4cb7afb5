# make demo                runs the main job; SCENE=file.gltf picks the scene

SCENE ?= examples/scene.gltf
export SCENE

# The path goes in as hexadecimal, so that no character of it can be taken for SQL.
.PHONY: demo
demo: $(EXTENSION)
	@path=$$(printf %s "$$SCENE" | od -An -v -tx1 | tr -d ' \n'); \
	LD_LIBRARY_PATH=$(abspath $(BUILD))$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} $(SQLITE3) -init /dev/null -batch \
	  -cmd ".parameter set @scene \"CAST(x'$$path' AS TEXT)\"" <examples/scene.sql
