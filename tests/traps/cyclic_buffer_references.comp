// A list node points to its own type, and every access through it needs its alignment.
// env: vulkan1.2
// keeps: OpTypeForwardPointer
// keeps: Aligned
// drops: OpVariable %_ptr_Function
#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node head; uint steps; };
void main() {
  Node at = head;
  for (uint i = 0; i < steps; i++) at = at.next;
  at.value = 1;
}
