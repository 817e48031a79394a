#include "bake/world.h"

/* Of a corner's largest coordinate: about 30 units in the last place. */
static const float CLEARANCE = 0x1p-18f;

static void place_vertex(World *world, const Object *object, size_t vertex) {
    const float *local = object->mesh->attributes[ATTRIBUTE_POSITION] + 3 * vertex;
    const float3 normal = float3_load(object->mesh->attributes[ATTRIBUTE_NORMAL] + 3 * vertex);
    double placed[3];
    affine_apply(&object->world_from_object, (double[]){local[0], local[1], local[2]}, placed);
    float3 turned = {0};
    for (int k = 0; k < 3; k++) {
        world->vertices[world->vertex_count][k] = (float)(placed[k] - world->origin[k]);
        turned[k] = float3_dot(float3_load(object->normal_matrix[k]), normal);
    }
    float3_store(world->normals[world->vertex_count++], float3_unit(turned));
}

static TriangleFacts measure_triangle(const World *world, size_t triangle, uint32_t owner) {
    TriangleFacts facts = {.owner = owner};
    float3 corners[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = float3_load(world->vertices[world->triangles[triangle][k]]);
        float extent = MAX(float3_largest(corners[k]), float3_largest(-corners[k]));
        facts.clearance = MAX(facts.clearance, CLEARANCE * extent);
    }
    const float3 across = float3_cross(corners[1] - corners[0], corners[2] - corners[0]);
    const bool is_mirrored = world->scene->objects->items[owner].is_mirrored;
    facts.area = float3_length(across) / 2;
    float3_store(facts.normal, float3_unit(is_mirrored ? -across : across));
    return facts;
}

static void place_object(World *world, uint32_t index) {
    const Objects *objects = world->scene->objects;
    const Object *object = &objects->items[index];
    const Mesh *mesh = object->mesh;
    const int32_t first_vertex = (int32_t)world->vertex_count;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        place_vertex(world, object, vertex);
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t triangle = objects->first_triangle[index] + face;
        for (int k = 0; k < 3; k++)
            world->triangles[triangle][k] = first_vertex + mesh->faces[3 * face + k];
        world->facts[triangle] = measure_triangle(world, triangle, index);
    }
}

static void list_emitters(World *world, uint32_t index) {
    const Objects *objects = world->scene->objects;
    const double weight = emitter_weight(objects->items[index].material);
    for (int32_t triangle = objects->first_triangle[index];
         weight > 0 && triangle < objects->first_triangle[index + 1]; triangle++) {
        double power = weight * world->facts[triangle].area;
        if (power > 0) {
            size_t k = world->emitter_count++;
            world->emitters[k] = triangle;
            world->emitter_totals[k + 1] = world->emitter_totals[k] + power;
        }
    }
}

bool world_build(Task *task, Arena *arena, const Scene *scene, const Panorama *sky, World *world) {
    const Objects *objects = scene->objects;
    *world = (World){.scene = scene, .triangle_count = objects->first_triangle[objects->count]};
    for (int k = 0; k < 3 && !box_is_empty(&objects->bounds); k++)
        world->origin[k] = (objects->bounds.low[k] + objects->bounds.high[k]) / 2;

    size_t vertices = 0, emitters = 0;
    for (const Object *object = objects->items; object < objects->items + objects->count;
         object++) {
        vertices += object->mesh->vertex_count;
        emitters += emitter_weight(object->material) > 0 ? object->mesh->face_count : 0;
    }
    if (vertices > INT32_MAX) {
        task_fail(task, TASK_OUT_OF_MEMORY);
        return false;
    }
    world->vertices = task_allocate(task, arena, sizeof *world->vertices * vertices);
    world->triangles = task_allocate(task, arena, sizeof *world->triangles * world->triangle_count);
    world->normals = task_allocate(task, arena, sizeof *world->normals * vertices);
    world->facts = task_allocate(task, arena, sizeof *world->facts * world->triangle_count);
    world->emitters = task_allocate(task, arena, sizeof *world->emitters * emitters);
    world->emitter_totals = task_allocate(task, arena, sizeof(double) * (emitters + 1));
    if (task_stopped(task))
        return false;

    world->emitter_totals[0] = 0;
    for (uint32_t index = 0; index < objects->count && !task_stopped(task); index++) {
        place_object(world, index);
        list_emitters(world, index);
    }
    sky_build(task, arena, scene, sky, &world->sky);
    return !task_stopped(task);
}
