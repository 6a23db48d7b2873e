// A passthrough input reaches the next stage although nothing here reads it.
// keeps: Location 3
#version 460
#extension GL_NV_geometry_shader_passthrough : require
layout(triangles) in;
layout(passthrough, location = 3) in vec4 color[];
void main() { gl_Layer = 1; }
