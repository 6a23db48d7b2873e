// An undefined value of a forward-declared pointer type must come after that type.
// env: vulkan1.2
// keeps: OpUndef
#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer R { int x; };
layout(binding=0) buffer B { int c; };
void main(){ R r; if (c>0) r.x = 1; }
