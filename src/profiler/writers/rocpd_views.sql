-- The views that people query, with the names and columns of rocprofv3's.
-- A guid stands for one process, and the ids of processes and threads are their own numbers.

CREATE VIEW aqlprof_events AS
SELECT rocpd_event.*, correlation_id AS corr_id, text.string AS category
FROM rocpd_event JOIN rocpd_string text ON (text.id, text.guid) = (category_id, rocpd_event.guid);

CREATE VIEW processes AS
SELECT nid, machine_id, system_name, hostname, release AS system_release, version AS system_version,
  guid, ppid, pid, init, start, "end", fini, command
FROM rocpd_info_process JOIN rocpd_info_node USING (guid);

CREATE VIEW threads AS
SELECT thread.nid, machine_id, system_name, hostname, system_release, system_version,
  guid, thread.ppid, thread.pid, tid, thread.start, thread."end", name
FROM rocpd_info_thread thread JOIN processes USING (guid);

CREATE VIEW code_objects AS
SELECT id, guid, nid, pid, agent_id AS agent_abs_index, uri, load_base, load_size, load_delta,
  storage_type AS storage_type_str, NULL AS code_object_size, NULL AS storage_type, NULL AS memory_base,
  NULL AS memory_size
FROM rocpd_info_code_object;

CREATE VIEW kernel_symbols AS
SELECT id, guid, nid, pid, code_object_id, kernel_name, display_name, kernel_object, kernarg_segment_size,
  kernarg_segment_alignment, group_segment_size, private_segment_size, sgpr_count, arch_vgpr_count,
  accum_vgpr_count, NULL AS kernel_symbol_size, id AS kernel_id, NULL AS kernel_code_entry_byte_offset,
  display_name AS formatted_kernel_name,
  json_extract(extdata, '$.demangled_kernel_name') AS demangled_kernel_name,
  json_extract(extdata, '$.truncated_kernel_name') AS truncated_kernel_name, NULL AS kernel_address
FROM rocpd_info_kernel_symbol;

CREATE VIEW regions AS
SELECT region.id, region.guid, category, text.string AS name, nid, pid, tid, start, "end",
  "end" - start AS duration, event_id, stack_id, parent_stack_id, corr_id, event.extdata, call_stack, line_info
FROM rocpd_region region
JOIN aqlprof_events event ON event.id = event_id
JOIN rocpd_string text ON (text.id, text.guid) = (name_id, region.guid);

CREATE VIEW samples AS
SELECT sample.id, sample.guid, category, text.string AS name, nid, pid, tid, timestamp,
  event_id, stack_id, parent_stack_id, corr_id, event.extdata, call_stack, line_info
FROM rocpd_sample sample
JOIN aqlprof_events event ON event.id = event_id
JOIN rocpd_track track ON (track.id, track.guid) = (track_id, sample.guid)
JOIN rocpd_string text ON (text.id, text.guid) = (name_id, sample.guid);

CREATE VIEW sample_regions AS
SELECT id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS "end", 0 AS duration,
  event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info
FROM samples;

CREATE VIEW regions_and_samples AS SELECT * FROM regions UNION ALL SELECT * FROM sample_regions;

-- The arguments of calls are not recorded, so these three have no rows.
CREATE VIEW region_args AS
SELECT regions.id, regions.guid, nid, pid, type, arg.name, value
FROM rocpd_arg arg JOIN regions USING (event_id);

CREATE VIEW events_args AS
SELECT event_id, category, stack_id, parent_stack_id, correlation_id, position AS arg_position,
  type AS arg_type, name AS arg_name, value AS arg_value, call_stack, line_info, arg.extdata
FROM rocpd_arg arg JOIN aqlprof_events event ON event.id = event_id;

CREATE VIEW stream_args AS
SELECT arg.id AS argument_id, event_id, position AS arg_position, type AS arg_type, value AS arg_value,
  stream.id AS stream_id, nid, pid, stream.name AS stream_name, stream.extdata
FROM rocpd_arg arg
JOIN rocpd_info_stream stream ON (stream.id, stream.guid) = (json_extract(arg.extdata, '$.stream_id'), arg.guid);

CREATE VIEW kernels AS
SELECT launch.id, launch.guid, tid, category, text.string AS region, display_name AS name, launch.nid, launch.pid,
  absolute_index AS agent_abs_index, logical_index AS agent_log_index, type_index AS agent_type_index,
  agent.type AS agent_type, code_object_id, kernel_id, dispatch_id, stream_id, queue_id,
  queue.name AS queue, stream.name AS stream, start, "end", "end" - start AS duration,
  grid_size_x AS grid_x, grid_size_y AS grid_y, grid_size_z AS grid_z,
  workgroup_size_x AS workgroup_x, workgroup_size_y AS workgroup_y, workgroup_size_z AS workgroup_z,
  launch.group_segment_size AS lds_size, launch.private_segment_size AS scratch_size,
  arch_vgpr_count AS vgpr_count, accum_vgpr_count, sgpr_count,
  symbol.group_segment_size AS static_lds_size, symbol.private_segment_size AS static_scratch_size,
  stack_id, parent_stack_id, corr_id, event_id
FROM rocpd_kernel_dispatch launch
JOIN aqlprof_events event ON event.id = event_id
JOIN rocpd_string text ON (text.id, text.guid) = (region_name_id, launch.guid)
JOIN rocpd_info_agent agent ON (agent.id, agent.guid) = (agent_id, launch.guid)
JOIN rocpd_info_kernel_symbol symbol ON (symbol.id, symbol.guid) = (kernel_id, launch.guid)
JOIN rocpd_info_queue queue ON (queue.id, queue.guid) = (queue_id, launch.guid)
JOIN rocpd_info_stream stream ON (stream.id, stream.guid) = (stream_id, launch.guid);

CREATE VIEW pmc_info AS
SELECT id, guid, nid, pid, agent_id AS agent_abs_index, is_constant, is_derived, name, description, block,
  expression
FROM rocpd_info_pmc;

CREATE VIEW counters_collection AS
SELECT reading.id, reading.guid, dispatch_id, kernel_id, event_id, corr_id AS correlation_id, stack_id,
  parent_stack_id, kernels.pid, tid, agent_id, agent_abs_index, agent_log_index, agent_type_index, agent_type,
  queue_id, grid_x AS grid_size_x, grid_y AS grid_size_y, grid_z AS grid_size_z,
  grid_x * grid_y * grid_z AS grid_size, kernels.name AS kernel_name, region AS kernel_region,
  workgroup_x AS workgroup_size_x, workgroup_y AS workgroup_size_y, workgroup_z AS workgroup_size_z,
  workgroup_x * workgroup_y * workgroup_z AS workgroup_size, lds_size AS lds_block_size, scratch_size,
  vgpr_count, accum_vgpr_count, sgpr_count, counter.name AS counter_name, symbol AS counter_symbol, component,
  description, block, expression, value_type, pmc_id AS counter_id, value, start, "end", is_constant, is_derived,
  duration, category, kernels.nid, reading.extdata, code_object_id
FROM rocpd_pmc_event reading
JOIN kernels USING (event_id)
JOIN rocpd_info_pmc counter ON (counter.id, counter.guid) = (pmc_id, reading.guid);

CREATE VIEW pmc_events AS
SELECT id, guid, counter_id AS pmc_id, event_id, category, kernel_name AS name, nid, pid, dispatch_id,
  start, "end", duration, counter_name, value AS counter_value
FROM counters_collection;

CREATE VIEW memory_copies AS
SELECT copy.id, copy.guid, category, copy.nid, copy.pid, tid, start, "end", "end" - start AS duration,
  text.string AS name, NULL AS region_name, stream_id, queue_id, stream.name AS stream_name, NULL AS queue_name,
  size, destination.name AS dst_device, destination.absolute_index AS dst_agent_abs_index,
  destination.logical_index AS dst_agent_log_index, destination.type_index AS dst_agent_type_index,
  destination.type AS dst_agent_type, dst_address,
  source.name AS src_device, source.absolute_index AS src_agent_abs_index,
  source.logical_index AS src_agent_log_index, source.type_index AS src_agent_type_index,
  source.type AS src_agent_type, src_address, stack_id, parent_stack_id, corr_id
FROM rocpd_memory_copy copy
JOIN aqlprof_events event ON event.id = event_id
JOIN rocpd_string text ON (text.id, text.guid) = (name_id, copy.guid)
JOIN rocpd_info_stream stream ON (stream.id, stream.guid) = (stream_id, copy.guid)
LEFT JOIN rocpd_info_agent destination ON (destination.id, destination.guid) = (dst_agent_id, copy.guid)
LEFT JOIN rocpd_info_agent source ON (source.id, source.guid) = (src_agent_id, copy.guid);

CREATE VIEW memory_allocations AS
SELECT memory.id, memory.guid, category, memory.nid, memory.pid, tid, start, "end", "end" - start AS duration,
  memory.type, level, agent.name AS agent_name, absolute_index AS agent_abs_index,
  logical_index AS agent_log_index, type_index AS agent_type_index, agent.type AS agent_type, address, size,
  queue_id, NULL AS queue_name, stream_id, NULL AS stream_name, stack_id, parent_stack_id, corr_id
FROM rocpd_memory_allocate memory
JOIN aqlprof_events event ON event.id = event_id
LEFT JOIN rocpd_info_agent agent ON (agent.id, agent.guid) = (agent_id, memory.guid);

CREATE VIEW scratch_memory AS
SELECT id, guid, nid, pid, type AS operation, agent_name, agent_abs_index, agent_log_index, agent_type_index,
  agent_type, queue_id, tid, NULL AS alloc_flags, start, "end", duration, size, address,
  corr_id AS correlation_id, stack_id, parent_stack_id, corr_id, category, '{}' AS event_extdata
FROM memory_allocations WHERE level = 'SCRATCH';

-- These two give times in microseconds, and round the average down to a nanosecond.
CREATE VIEW top_kernels AS
SELECT name, count(*) AS total_calls, total(duration) / 1000 AS total_duration,
  sum(duration) / count(*) / 1000.0 AS average, 100 * total(duration) / sum(total(duration)) OVER () AS percentage
FROM kernels GROUP BY name ORDER BY total_duration DESC;

CREATE VIEW top AS
SELECT name, count(*) AS total_calls, total(duration) / 1000 AS total_duration,
  sum(duration) / count(*) / 1000.0 AS average, 100 * total(duration) / sum(total(duration)) OVER () AS percentage
FROM (SELECT name, duration FROM kernels
  UNION ALL SELECT name, duration FROM memory_copies
  UNION ALL SELECT name, duration FROM regions)
GROUP BY name ORDER BY total_duration DESC;

CREATE VIEW busy AS
WITH work AS (
  SELECT guid, agent_abs_index AS agent_id, agent_type AS type, start, "end" FROM kernels
  UNION ALL SELECT guid, dst_agent_abs_index, dst_agent_type, start, "end" FROM memory_copies),
wall AS (SELECT max("end") - min(start) AS WallTime FROM work)
SELECT agent_id, type, sum("end" - start) AS GpuTime, WallTime, total("end" - start) / WallTime AS Busy
FROM work, wall GROUP BY guid, agent_id;
