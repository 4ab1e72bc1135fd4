#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "aqlprof/metrics.h"
#include "support/fake_hsa.h"
#include "support/process.h"

extern "C" double value_from_c(const char* gpu, const char* name);

namespace aqlprof::metrics {
namespace {

using testing::HasSubstr;

struct CApi : testing::Test {
  ~CApi() override {
    aqlprof_evaluator_destroy(evaluator);
    aqlprof_plan_destroy(plan);
    aqlprof_catalogue_destroy(catalogue);
  }

  aqlprof_status_t open(const aqlprof_topology_t* topology = nullptr,
                        const std::vector<const char*>& files = {}) {
    return aqlprof_catalogue_create("gfx90a", topology, files.data(), files.size(), &catalogue);
  }

  aqlprof_status_t request(const std::vector<const char*>& names) {
    return aqlprof_plan_create(catalogue, names.data(), names.size(), &plan);
  }

  // The samples count up from 1.
  void evaluate(const aqlprofile_agent_handle_t* agent = nullptr) {
    ASSERT_EQ(aqlprof_evaluator_create(plan, agent, &evaluator), AQLPROF_OK) << aqlprof_last_error();
    EXPECT_TRUE(std::isnan(result(0).total));
    std::vector<uint64_t> samples(aqlprof_evaluator_sample_count(evaluator));
    std::iota(samples.begin(), samples.end(), 1);
    ASSERT_EQ(aqlprof_evaluate(evaluator, samples.data(), samples.size()), AQLPROF_OK);
  }

  const aqlprof_result_t& result(size_t index) const {
    return *aqlprof_evaluator_result_at(evaluator, index);
  }

  aqlprof_catalogue_t* catalogue = nullptr;
  aqlprof_plan_t* plan = nullptr;
  aqlprof_evaluator_t* evaluator = nullptr;
  const aqlprof_definition_t* definition = nullptr;
};

TEST_F(CApi, WorksFromC) {
  EXPECT_EQ(value_from_c("gfx942", "SQ_WAVES"), 32);
  EXPECT_EQ(value_from_c("gfx1201", "L2CacheHit"), 50);
  EXPECT_EQ(value_from_c("gfx1030", "CU_NUM"), 80);
}

TEST_F(CApi, KnowsTheSizeOfAnAgent) {
  const hsa_agent_t cpu = test::add_fake_agent({.name = "EPYC", .device = HSA_DEVICE_TYPE_CPU});
  EXPECT_EQ(aqlprof_catalogue_create_for_agent(cpu, nullptr, 0, &catalogue), AQLPROF_ERROR_INVALID_ARGUMENT);
  const hsa_agent_t gpu = test::add_fake_agent({"gfx942", 6, 24, 1, 228});
  ASSERT_EQ(aqlprof_catalogue_create_for_agent(gpu, nullptr, 0, &catalogue), AQLPROF_OK)
      << aqlprof_last_error();
  ASSERT_EQ(request({"SQ_WAVES", "CU_NUM"}), AQLPROF_OK);
  evaluate();
  EXPECT_EQ(result(0).count, 24);
  EXPECT_EQ(result(1).total, 228);
}

TEST_F(CApi, GivesFormulasTheDispatch) {
  ASSERT_EQ(open(), AQLPROF_OK);
  ASSERT_EQ(request({"GRBM_COUNT/duration"}), AQLPROF_OK);
  evaluate();
  EXPECT_TRUE(std::isnan(result(0).total));
  const aqlprof_property_t properties[] = {{"duration", 4}, {"colour", 1}};
  const uint64_t cycles = 10;
  EXPECT_EQ(aqlprof_evaluator_set_dispatch(evaluator, properties, 2), AQLPROF_ERROR_INVALID_ARGUMENT);
  ASSERT_EQ(aqlprof_evaluator_set_dispatch(evaluator, properties, 1), AQLPROF_OK);
  ASSERT_EQ(aqlprof_evaluate(evaluator, &cycles, 1), AQLPROF_OK);
  EXPECT_EQ(result(0).total, 2.5);
}

TEST_F(CApi, ListsAndFindsDefinitions) {
  ASSERT_EQ(open(), AQLPROF_OK);
  size_t count = 0;
  while (const aqlprof_definition_t* listed = aqlprof_catalogue_at(catalogue, count)) {
    ASSERT_EQ(aqlprof_catalogue_find(catalogue, listed->name, &definition), AQLPROF_OK);
    EXPECT_EQ(definition, listed);
    EXPECT_NE(listed->formula == nullptr, listed->block == nullptr);
    ++count;
  }
  EXPECT_GT(count, 400);

  ASSERT_EQ(aqlprof_catalogue_find(catalogue, "sq_waves", &definition), AQLPROF_OK);
  EXPECT_STREQ(definition->block, "SQ");
  EXPECT_STREQ(definition->unit, "waves");
  EXPECT_EQ(definition->event, 4);
  EXPECT_EQ(aqlprof_catalogue_find(catalogue, "SQ_WAVS", &definition), AQLPROF_ERROR);
  EXPECT_EQ(definition, nullptr);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("did you mean SQ_WAVES"));
}

TEST_F(CApi, PlansAndEvaluatesOverPasses) {
  ASSERT_EQ(open(), AQLPROF_OK);
  ASSERT_EQ(request({"gpu_util", "GRBM_CP_BUSY", "GPU_UTIL", "GRBM:0+GRBM:2+GRBM:3", "GRBM_COUNT/0"}),
            AQLPROF_OK);
  EXPECT_EQ(aqlprof_plan_pass_at(plan, 0)->profile.event_count, 2);
  const aqlprofile_pmc_profile_t second = aqlprof_plan_pass_at(plan, 1)->profile;
  ASSERT_EQ(second.event_count, 1);
  EXPECT_EQ(second.events[0].block_name, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_GRBM);
  EXPECT_EQ(second.events[0].event_id, 3);
  bool valid = false;
  EXPECT_EQ(aqlprofile_validate_pmc_event(second.agent, second.events, &valid), HSA_STATUS_SUCCESS);
  EXPECT_EQ(aqlprof_plan_pass_at(plan, 2), nullptr);

  EXPECT_STREQ(aqlprof_plan_quantity_at(plan, 0)->name, "GPU_UTIL");
  EXPECT_STREQ(aqlprof_plan_quantity_at(plan, 2)->unit, "percent");
  EXPECT_EQ(aqlprof_plan_quantity_at(plan, 1)->pass, 1);
  EXPECT_EQ(aqlprof_plan_quantity_at(plan, 3)->pass, -1);
  EXPECT_EQ(aqlprof_plan_quantity_at(plan, 5), nullptr);

  ASSERT_NO_FATAL_FAILURE(evaluate());
  EXPECT_EQ(result(0).total, 50);
  EXPECT_EQ(result(1).total, 3);
  EXPECT_EQ(result(2).total, 50);
  EXPECT_EQ(result(3).total, 6);
  EXPECT_TRUE(std::isnan(result(4).total));
  EXPECT_EQ(aqlprof_evaluator_result_at(evaluator, 5), nullptr);
}

TEST_F(CApi, TakesATopologyAndDefinitions) {
  const test::TempDir folder;
  const std::string file = folder.write("a.yaml", "A: {architectures: {gfx90a: {expression: SQ:4*num_gws}}}");
  const aqlprof_property_t property{"num_gws", 10};
  const aqlprof_topology_t topology{1, 2, 1, 20, &property, 1};
  ASSERT_EQ(open(&topology, {file.c_str()}), AQLPROF_OK);
  ASSERT_EQ(request({"A", "CU_NUM"}), AQLPROF_OK);
  ASSERT_NO_FATAL_FAILURE(evaluate());
  ASSERT_EQ(result(0).count, 2);
  EXPECT_EQ(result(0).values[1], 20);
  EXPECT_THAT(result(0).places[1], testing::FieldsAre(-1, -1, 1, -1, -1, 0));
  EXPECT_EQ(result(1).total, 20);
}

TEST_F(CApi, FollowsTheCallersAgent) {
  const aqlprofile_agent_info_t three_engines{"gfx90a", 1, 3, 30, 1};
  aqlprofile_agent_handle_t agent{};
  ASSERT_EQ(aqlprofile_register_agent(&agent, &three_engines), HSA_STATUS_SUCCESS);
  ASSERT_EQ(open(), AQLPROF_OK);
  ASSERT_EQ(request({"SQ_WAVES"}), AQLPROF_OK);
  ASSERT_NO_FATAL_FAILURE(evaluate(&agent));
  EXPECT_EQ(result(0).total, 1 + 2 + 3);
}

TEST_F(CApi, RefusesBadInput) {
  const aqlprof_topology_t empty{};
  EXPECT_EQ(open(&empty), AQLPROF_ERROR);
  EXPECT_EQ(open(nullptr, {"no such.yaml"}), AQLPROF_ERROR);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("cannot read no such.yaml"));
  EXPECT_EQ(catalogue, nullptr);
  ASSERT_EQ(open(), AQLPROF_OK);
  EXPECT_EQ(request({"SQ_WAVES", "FECTH_SIZE"}), AQLPROF_ERROR);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("did you mean FETCH_SIZE"));
  EXPECT_EQ(plan, nullptr);
}

TEST_F(CApi, RefusesBadArguments) {
  ASSERT_EQ(open(), AQLPROF_OK);
  ASSERT_EQ(request({"GRBM_COUNT"}), AQLPROF_OK);
  ASSERT_NO_FATAL_FAILURE(evaluate());
  const uint64_t samples[2] = {};
  const char* no_name = nullptr;
  aqlprof_catalogue_t* no_catalogue = nullptr;
  aqlprof_plan_t* no_plan = nullptr;
  aqlprof_evaluator_t* no_evaluator = nullptr;
  const std::vector<aqlprof_status_t> statuses = {
      aqlprof_catalogue_create(nullptr, nullptr, nullptr, 0, &no_catalogue),
      aqlprof_catalogue_create("gfx803", nullptr, nullptr, 0, &no_catalogue),
      aqlprof_catalogue_create("gfx90a", nullptr, nullptr, 1, &no_catalogue),
      aqlprof_catalogue_create("gfx90a", nullptr, nullptr, 0, nullptr),
      aqlprof_catalogue_find(nullptr, "SQ_WAVES", &definition),
      aqlprof_catalogue_find(catalogue, nullptr, &definition),
      aqlprof_plan_create(nullptr, nullptr, 0, &no_plan),
      aqlprof_plan_create(catalogue, &no_name, 1, &no_plan),
      aqlprof_evaluator_create(nullptr, nullptr, &no_evaluator),
      aqlprof_evaluate(nullptr, samples, 1),
      aqlprof_evaluate(evaluator, nullptr, 1),
      aqlprof_evaluate(evaluator, samples, 2)};
  EXPECT_THAT(statuses, testing::Each(AQLPROF_ERROR_INVALID_ARGUMENT));
  EXPECT_EQ(result(0).total, 1);
  EXPECT_EQ(aqlprof_catalogue_at(nullptr, 0), nullptr);
  EXPECT_EQ(aqlprof_plan_pass_at(nullptr, 0), nullptr);
  EXPECT_EQ(aqlprof_plan_quantity_at(nullptr, 0), nullptr);
  EXPECT_EQ(aqlprof_evaluator_result_at(nullptr, 0), nullptr);
}

}  // namespace
}  // namespace aqlprof::metrics
