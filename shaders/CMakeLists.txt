# The examples, as <build>/shaders/<name>.spv. They are left unoptimized, for `./dev run` and for trying single passes.
file(GLOB sources CONFIGURE_DEPENDS *.comp *.vert *.frag *.spvasm uber/*.frag)
spirv_hone_add_shaders(shaders SOURCES ${sources} OPTIONS --passes= --target-env=spv1.5)
