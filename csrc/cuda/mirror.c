#include "cuda/mirror.h"

#include "cuda/residents.h"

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

const Mesh *mirror_mesh(Writer *writer, const Mesh *mesh, int attributes) {
    if (!mesh->is_transient)
        return gpu_copy_address(writer->upload->gpu, &mesh->gpu_copies);
    Mesh copy = {.faces = mirror_array(writer, mesh->faces, face_bytes(mesh))};
    mesh_copy_topology(mesh, &copy);
    for (int k = 0; k < attributes; k++)
        copy.attributes[k] = mirror_array(writer, mesh->attributes[k], attribute_bytes(mesh, k));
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

const Material *mirror_material(Writer *writer, const Material *material) {
    const Material *known = *recall(writer, material);
    if (known)
        return known;
    Material copy = *material;
    for (int slot = 0; slot < MAP_COUNT; slot++)
        relocate_sampler(writer, &copy.maps[slot]);
    return remember(writer, material, &copy, sizeof copy);
}

const Object *mirror_object(Writer *writer, const Object *object) {
    const Object *known = *recall(writer, object);
    if (known)
        return known;
    Object copy = *object;
    copy.material = mirror_material(writer, object->material);
    relocate_sampler(writer, &copy.lightmap);
    return remember(writer, object, &copy, sizeof copy);
}

static const Shadow *mirror_shadow(Writer *writer, const Shadow *shadow) {
    Shadow copy = *shadow;
    copy.maps = put(writer, shadow->maps, sizeof *shadow->maps * shadow->map_count);
    return put(writer, &copy, sizeof copy);
}

static PlacedLight *mirror_lights(Writer *writer, const Lighting *lighting) {
    const Scene *scene = lighting->scene;
    const Light *sources =
        scene->light_count ? mirror_array(writer, scene->lights, sizeof(Light) * scene->light_count)
                           : NULL;
    PlacedLight *lights = reserve(writer, sizeof *lights * scene->light_count);
    for (uint32_t k = 0; k < scene->light_count; k++) {
        PlacedLight copy = lighting->lights[k];
        copy.source = sources + k;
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
    Scene scene = *lighting->scene;
    relocate_environment(writer, &scene.indirect.ambient);
    relocate_environment(writer, &scene.indirect.skybox);
    return (Lighting){.scene = put(writer, &scene, sizeof scene),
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

ObjectLighting mirror_plan(Writer *writer, const ObjectLighting *plan) {
    ObjectLighting copy = *plan;
    ProbeBlend *probes = &copy.indirect.reflections;
    probes->first = mirror_probe(writer, probes->first);
    probes->second = mirror_probe(writer, probes->second);
    copy.demoted = mirror_demoted(writer, plan->demoted);
    copy.pixel_lights = mirror_spheres(writer, plan);
    return copy;
}
