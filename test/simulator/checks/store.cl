__kernel void store(__global int* values) { values[__builtin_amdgcn_workitem_id_x()] = 7; }
