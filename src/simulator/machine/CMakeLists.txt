include(Embed)

aqlprof_add_part(sim_chip chip.cpp USES aqlprof_base nlohmann_json::nlohmann_json)
aqlprof_embed(aqlprof_sim_chip chips.json products.json)
