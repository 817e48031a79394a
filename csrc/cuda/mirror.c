#include "cuda/mirror.h"

#include "cuda/programs.h"
#include "cuda/residents.h"
#include "materials/uniforms.h"
#include "materials/variants.h"

static void *remember(Writer *writer, const void *host, const void *copy, size_t size) {
    return *recall(writer, host) = put(writer, copy, size);
}

/* For what holds no pointers. */
static void *mirror_array(Writer *writer, const void *host, size_t size) {
    if (!host)
        return NULL;
    void **address = recall(writer, host);
    if (!*address)
        write_at(writer, *address = reserve(writer, size + ARRAY_PADDING), host, size);
    return *address;
}

/* NOLINTNEXTLINE(misc-no-recursion): a mesh at rest has no other */
const Mesh *mirror_mesh(Writer *writer, const Mesh *mesh, int attributes) {
    const Gpu *gpu = writer->upload->gpu;
    if (!mesh->is_transient)
        return gpu_copy_address(gpu, &mesh->gpu_copies);
    /* What a program has not moved is there already. */
    const Mesh *lasting = mesh->at_rest && !mesh->at_rest->is_transient ? mesh->at_rest : NULL;
    Mesh copy = {0};
    mesh_copy_topology(mesh, &copy);
    if (lasting)
        find_resident_arrays(gpu, lasting, &copy);
    else
        copy.faces = mirror_array(writer, mesh->faces, face_bytes(mesh));
    for (int k = 0; k < attributes; k++)
        if (!lasting || mesh->attributes[k] != lasting->attributes[k])
            copy.attributes[k] =
                mirror_array(writer, mesh->attributes[k], attribute_bytes(mesh, k));
    if (mesh->at_rest && attributes == ATTRIBUTE_COUNT) {
        copy.at_rest = mirror_mesh(writer, mesh->at_rest, attributes);
        copy.perspective_weights =
            mirror_array(writer, mesh->perspective_weights, sizeof(float) * mesh->vertex_count);
    }
    return put(writer, &copy, sizeof copy);
}

static void relocate_sampler(const Writer *writer, Sampler *sampler) {
    if (sampler->texture)
        sampler->texture = gpu_copy_address(writer->upload->gpu, &sampler->texture->gpu_copies);
}

static void relocate_environment(const Writer *writer, Environment *environment) {
    if (environment->cube)
        environment->cube = gpu_copy_address(writer->upload->gpu, &environment->cube->gpu_copies);
}

/* Its instructions stay on the host, where only the emulator reads them. Accepts NULL. */
static const Program *mirror_program(Writer *writer, const Program *program) {
    const Program *known = program ? *recall(writer, program) : NULL;
    if (known || !program)
        return known;
    const ProgramCounts counts = program->counts;
    Sampler samplers[MAX_SAMPLERS];
    Environment cubes[MAX_CUBES];
    for (uint32_t k = 0; k < counts.samplers; k++) {
        samplers[k] = program->samplers[k];
        relocate_sampler(writer, &samplers[k]);
    }
    for (uint32_t k = 0; k < counts.cubes; k++) {
        cubes[k] = program->cubes[k];
        relocate_environment(writer, &cubes[k]);
    }
    Program copy = *program;
    copy.wide_constants = NULL;
    copy.constants = put(writer, program->constants, sizeof(float) * counts.constants);
    copy.samplers = put(writer, samplers, sizeof *samplers * counts.samplers);
    copy.cubes = put(writer, cubes, sizeof *cubes * counts.cubes);
    return remember(writer, program, &copy, sizeof copy);
}

const Material *mirror_material(Writer *writer, const Material *material) {
    const Material *known = *recall(writer, material);
    if (known)
        return known;
    Material copy = *material;
    for (int slot = 0; slot < MAP_COUNT; slot++)
        relocate_sampler(writer, &copy.maps[slot]);
    copy.lighting = mirror_program(writer, material->lighting);
    copy.base = mirror_program(writer, material->base);
    copy.alpha_program = mirror_program(writer, material->alpha_program);
    copy.position_program = NULL;
    copy.shader = NULL;
    copy.pass = NULL;
    return remember(writer, material, &copy, sizeof copy);
}

const Object *mirror_object(Writer *writer, const Object *object) {
    const Object *known = *recall(writer, object);
    if (known)
        return known;
    PreparedObject copy;
    copy.object = *object;
    copy.object.mesh = NULL;
    copy.object.material = mirror_material(writer, object->material);
    relocate_sampler(writer, &copy.object.lightmap);
    if (!material_has_programs(object->material))
        return remember(writer, object, &copy.object, sizeof copy.object);
    Uniforms uniforms;
    uniforms_set_object(&uniforms, object);
    memcpy(copy.uniforms, (float *)&uniforms + FIRST_OBJECT_UNIFORM, sizeof copy.uniforms);
    return remember(writer, object, &copy, sizeof copy);
}

const Scene *mirror_scene(Writer *writer, const Scene *scene) {
    const Gpu *gpu = writer->upload->gpu;
    PreparedScene copy;
    copy.scene = *scene;
    copy.scene.objects = NULL;
    copy.scene.lights = NULL;
    copy.scene.cookies = NULL;
    copy.scene.indirect.light_probes = NULL;
    copy.scene.indirect.reflection_probes = NULL;
    relocate_environment(writer, &copy.scene.indirect.ambient);
    relocate_environment(writer, &copy.scene.indirect.skybox);
    if (!scene->objects->has_programs)
        return put(writer, &copy.scene, sizeof copy.scene);
    uniforms_set_frame(&copy.uniforms, scene);
    uniforms_set_light(&copy.uniforms, NULL, 1);
    copy.is_cancelled = gpu->is_cancelled;
    copy.has_endless_loop = gpu->has_endless_loop;
    return put(writer, &copy, sizeof copy);
}

/* Returns the first, and sets the bytes from each to the next. */
static const char *mirror_light_sources(Writer *writer, const Scene *scene, size_t *step) {
    const bool has_programs = writer->upload->gpu->program_count; /* so the same for every frame */
    *step = has_programs ? sizeof(PreparedLight) : sizeof(Light);
    if (!scene->light_count)
        return NULL;
    if (!has_programs)
        return mirror_array(writer, scene->lights, sizeof(Light) * scene->light_count);
    void **address = recall(writer, scene->lights);
    if (*address)
        return *address;
    PreparedLight *lights = *address = reserve(writer, sizeof *lights * scene->light_count);
    for (uint32_t k = 0; k < scene->light_count; k++) {
        PreparedLight copy = {scene->lights[k]};
        Uniforms uniforms;
        uniforms_set_light(&uniforms, &copy.light, 1);
        memcpy(copy.uniforms, (float *)&uniforms + FIRST_LIGHT_UNIFORM, sizeof copy.uniforms);
        write_at(writer, lights + k, &copy, sizeof copy);
    }
    return (const char *)lights;
}

static const Shadow *mirror_shadow(Writer *writer, const Shadow *shadow) {
    Shadow copy = *shadow;
    copy.maps = put(writer, shadow->maps, sizeof *shadow->maps * shadow->map_count);
    return put(writer, &copy, sizeof copy);
}

static PlacedLight *mirror_lights(Writer *writer, const Lighting *lighting) {
    const Scene *scene = lighting->scene;
    size_t step;
    const char *sources = mirror_light_sources(writer, scene, &step);
    PlacedLight *lights = reserve(writer, sizeof *lights * scene->light_count);
    for (uint32_t k = 0; k < scene->light_count; k++) {
        PlacedLight copy = lighting->lights[k];
        copy.source = (const Light *)(sources + k * step);
        if (copy.cookie) {
            Sampler cookie = *copy.cookie;
            relocate_sampler(writer, &cookie);
            copy.cookie = put(writer, &cookie, sizeof cookie);
        }
        const bool is_shadowed = copy.shadow && copy.shadow_group == lighting->shadow_group;
        copy.shadow = is_shadowed ? mirror_shadow(writer, copy.shadow) : NULL;
        write_at(writer, lights + k, &copy, sizeof copy);
    }
    return lights;
}

Lighting mirror_lighting(Writer *writer, const Lighting *lighting) {
    return (Lighting){.scene = mirror_scene(writer, lighting->scene),
                      .viewpoint = lighting->viewpoint,
                      .lights = mirror_lights(writer, lighting),
                      .selection = lighting->selection,
                      .shadow_group = lighting->shadow_group};
}

static const ReflectionProbe *mirror_probe(Writer *writer, const ReflectionProbe *probe) {
    if (!probe)
        return NULL;
    ReflectionProbe copy = *probe;
    relocate_environment(writer, &copy.environment);
    return put(writer, &copy, sizeof copy);
}

static Demoted *mirror_demoted(Writer *writer, const Demoted *demoted) {
    if (!demoted)
        return NULL;
    assert(!demoted->vertex_colors);
    Demoted copy = *demoted;
    copy.part = demoted->part ? put(writer, demoted->part, sizeof *demoted->part) : NULL;
    return put(writer, &copy, sizeof copy);
}

static LightSpheres *mirror_spheres(Writer *writer, const ObjectLighting *plan) {
    LightSphere *spheres = reserve(writer, sizeof *spheres * plan->pixel_light_count);
    for (uint32_t place = 0; place < plan->pixel_light_count; place++) {
        const LightSpheres *lanes = &plan->pixel_lights[place / LANES];
        const uint32_t lane = place % LANES;
        const LightSphere sphere = {
            {lanes->center.x[lane], lanes->center.y[lane], lanes->center.z[lane]},
            lanes->radius_squared[lane],
            lanes->index[lane]};
        write_at(writer, spheres + place, &sphere, sizeof sphere);
    }
    return (LightSpheres *)(void *)spheres;
}

static const Program *mirror_variant(Writer *writer, const Program *program, Site site,
                                     const Object *object) {
    const Gpu *gpu = writer->upload->gpu;
    if (program && !is_listed(gpu, program, site, object_surfaces(object)))
        gpu->task->lacks_variants = true;
    return mirror_program(writer, program);
}

static const ShaderPlan *mirror_shader_plan(Writer *writer, const ShaderPlan *shader,
                                            const Object *object) {
    ShaderPlan copy = *shader;
    copy.base = mirror_variant(writer, shader->base, SITE_BASE_PASS, object);
    copy.groups = reserve(writer, sizeof(AddGroup) * shader->group_count);
    for (uint32_t k = 0; k < shader->group_count; k++) {
        AddGroup group = shader->groups[k];
        group.program = mirror_variant(writer, group.program, SITE_ADD_PASS, object);
        write_at(writer, copy.groups + k, &group, sizeof group);
    }
    return put(writer, &copy, sizeof copy);
}

/* NOLINTNEXTLINE(misc-no-recursion): a whole plan has no other */
ObjectLighting mirror_plan(Writer *writer, const ObjectLighting *plan, const Object *object) {
    ObjectLighting copy = *plan;
    ProbeBlend *probes = &copy.indirect.reflections;
    probes->first = mirror_probe(writer, probes->first);
    probes->second = mirror_probe(writer, probes->second);
    copy.demoted = mirror_demoted(writer, plan->demoted);
    copy.pixel_lights = mirror_spheres(writer, plan);
    if (plan->shader)
        copy.shader = mirror_shader_plan(writer, plan->shader, object);
    if (plan->whole) {
        const ObjectLighting whole = mirror_plan(writer, plan->whole, object);
        copy.whole = put(writer, &whole, sizeof whole);
    }
    return copy;
}
