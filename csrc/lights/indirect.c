#include "lights/indirect.h"

Indirect indirect_for_object(const Scene *scene, const Object *object) {
    if (object->lightmap.texture)
        return (Indirect){.term = TERM_LIGHTMAP};
    Indirect indirect = {.term = TERM_AMBIENT, .is_flat = true};
    memcpy(indirect.sh[0], scene->ambient, sizeof scene->ambient);
    return indirect;
}
