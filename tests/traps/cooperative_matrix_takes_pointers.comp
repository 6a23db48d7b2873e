// The only reader and writer of the shared array are a matrix load and store.
// order: OpStore | OpCooperativeMatrixLoadKHR
// order: OpCooperativeMatrixStoreKHR | OpLoad %float
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { float results[]; };
shared float tile[256];
void main() {
  tile[0] = 3.0;
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> m;
  coopMatLoad(m, tile, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(m + m, tile, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  results[0] = tile[0];
}
