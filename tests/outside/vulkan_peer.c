/* Runs compute shaders on the first Vulkan device, one after another. random_tools.py talks to it.
 *
 * Standard input brings a `struct job`, the SPIR-V and the buffers. The answer on standard output is the
 * seconds that the last submit took, as a double, and the buffers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

enum { BUFFERS = 3, MAX_BYTES = 16 << 20 };

struct job {
    uint32_t code_bytes, buffer_bytes[BUFFERS], groups[3];
    uint32_t submits; /* each starts from the given contents */
};

struct peer {
    VkDevice device;
    VkQueue queue;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkCommandBuffer commands;
    void *memory[BUFFERS];
};

#define CHECK(call) require((call) == VK_SUCCESS, #call)

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "vulkan_peer: %s failed\n", what);
        exit(1);
    }
}

static VkPhysicalDevice open_device(struct peer *peer)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t count = 1;

    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    require(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count, "finding a device");

    VkPhysicalDeviceVulkan12Features newer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &newer};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features,
                                 .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    CHECK(vkCreateDevice(physical, &device, NULL, &peer->device));
    vkGetDeviceQueue(peer->device, 0, 0, &peer->queue);
    return physical;
}

static void create_descriptors(struct peer *peer)
{
    VkDescriptorSetLayoutBinding bindings[BUFFERS];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;

    for (uint32_t i = 0; i < BUFFERS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = BUFFERS, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(peer->device, &set_info, NULL, &set_layout));
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1, .pSetLayouts = &set_layout};
    CHECK(vkCreatePipelineLayout(peer->device, &layout_info, NULL, &peer->layout));
    VkDescriptorPoolCreateInfo pool_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BUFFERS}};
    CHECK(vkCreateDescriptorPool(peer->device, &pool_info, NULL, &pool));
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = pool, .descriptorSetCount = 1,
                                              .pSetLayouts = &set_layout};
    CHECK(vkAllocateDescriptorSets(peer->device, &allocation, &peer->set));
}

static void create_buffer(struct peer *peer, VkPhysicalDevice physical, uint32_t binding)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = MAX_BYTES,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = MAX_BYTES};
    VkDescriptorBufferInfo range = {.range = VK_WHOLE_SIZE};
    VkPhysicalDeviceMemoryProperties kinds;
    VkDeviceMemory memory;

    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    while (
        !(kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        allocation.memoryTypeIndex++;
    CHECK(vkCreateBuffer(peer->device, &info, NULL, &range.buffer));
    CHECK(vkAllocateMemory(peer->device, &allocation, NULL, &memory));
    CHECK(vkBindBufferMemory(peer->device, range.buffer, memory, 0));
    CHECK(vkMapMemory(peer->device, memory, 0, VK_WHOLE_SIZE, 0, &peer->memory[binding]));
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = peer->set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(peer->device, 1, &write, 0, NULL);
}

static void create_commands(struct peer *peer)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};

    CHECK(vkCreateCommandPool(peer->device, &pool, NULL, &commands.commandPool));
    CHECK(vkAllocateCommandBuffers(peer->device, &commands, &peer->commands));
}

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double run(const struct peer *peer, const struct job *job, const uint32_t *code,
                  char (*contents)[MAX_BYTES])
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = job->code_bytes, .pCode = code};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
                                        .layout = peer->layout};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &peer->commands};
    VkPipeline pipeline;
    double seconds = 0;

    CHECK(vkCreateShaderModule(peer->device, &module, NULL, &info.stage.module));
    CHECK(vkCreateComputePipelines(peer->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    CHECK(vkBeginCommandBuffer(peer->commands, &begin));
    vkCmdBindPipeline(peer->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(peer->commands, VK_PIPELINE_BIND_POINT_COMPUTE, peer->layout, 0, 1, &peer->set, 0,
                            NULL);
    vkCmdDispatch(peer->commands, job->groups[0], job->groups[1], job->groups[2]);
    CHECK(vkEndCommandBuffer(peer->commands));
    for (uint32_t round = 0; round < job->submits; round++) {
        for (uint32_t i = 0; i < BUFFERS; i++)
            memcpy(peer->memory[i], contents[i], job->buffer_bytes[i]);
        double start = now();
        CHECK(vkQueueSubmit(peer->queue, 1, &submit, VK_NULL_HANDLE));
        CHECK(vkQueueWaitIdle(peer->queue));
        seconds = now() - start;
    }
    vkDestroyPipeline(peer->device, pipeline, NULL);
    vkDestroyShaderModule(peer->device, info.stage.module, NULL);
    return seconds;
}

static void receive(void *to, uint32_t bytes)
{
    require(bytes <= MAX_BYTES && fread(to, 1, bytes, stdin) == bytes, "reading a job");
}

int main(void)
{
    static uint32_t code[MAX_BYTES / 4];
    static char contents[BUFFERS][MAX_BYTES];
    struct peer peer;
    VkPhysicalDevice physical = open_device(&peer);

    create_descriptors(&peer);
    for (uint32_t i = 0; i < BUFFERS; i++)
        create_buffer(&peer, physical, i);
    create_commands(&peer);
    for (struct job job; fread(&job, sizeof job, 1, stdin);) {
        receive(code, job.code_bytes);
        for (uint32_t i = 0; i < BUFFERS; i++)
            receive(contents[i], job.buffer_bytes[i]);
        double seconds = run(&peer, &job, code, contents);
        fwrite(&seconds, sizeof seconds, 1, stdout);
        for (uint32_t i = 0; i < BUFFERS; i++)
            fwrite(peer.memory[i], 1, job.buffer_bytes[i], stdout);
        fflush(stdout);
    }
    return 0;
}
