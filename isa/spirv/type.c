#include "isa/spirv/type.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

static bool has_elements(const struct type *type)
{
    return type->kind >= TYPE_VECTOR && type->kind <= TYPE_RUNTIME_ARRAY;
}

const struct type *type_scalar(const struct type *type)
{
    while (has_elements(type))
        type = type->element;
    return type;
}

struct member type_child(const struct type *type, uint32_t index)
{
    if (type->members)
        return type->members[index];
    return (struct member){"", type->element, index * type->stride, index * type->element->scalars};
}

static void text_array(struct text *text, const struct type *type)
{
    const struct type *inner = type;
    while (inner->kind == TYPE_ARRAY || inner->kind == TYPE_RUNTIME_ARRAY)
        inner = inner->element;
    text_type(text, inner);
    for (; type != inner; type = type->element)
        text_printf(text, type->kind == TYPE_ARRAY ? "[%u]" : "[]", type->count);
}

void text_type(struct text *text, const struct type *type)
{
    enum { MOST_POINTERS = 8 }; /* forward pointers can form a ring */
    unsigned pointers = 0;

    for (; type->kind == TYPE_POINTER && type->element && pointers < MOST_POINTERS; pointers++)
        type = type->element;
    switch (type->kind) {
    case TYPE_VOID: text_printf(text, "void"); break;
    case TYPE_BOOL: text_printf(text, "bool"); break;
    case TYPE_INT: text_printf(text, "%c%u", type->is_signed ? 'i' : 'u', type->bits); break;
    case TYPE_FLOAT: text_printf(text, "f%u", type->bits); break;
    case TYPE_VECTOR:
    case TYPE_MATRIX:
        text_type(text, type->element);
        text_printf(text, "x%u", type->count);
        break;
    case TYPE_ARRAY:
    case TYPE_RUNTIME_ARRAY:
        if (pointers && type_scalar(type)->kind == TYPE_POINTER)
            text_printf(text, "array");
        else
            text_array(text, type);
        break;
    case TYPE_STRUCT: /* clang calls it "struct.Name" */
        text_printf(text, "struct%s%s", *type->name ? " " : "",
                    type->name + (strncmp(type->name, "struct.", 7) ? 0 : 7));
        break;
    case TYPE_IMAGE: text_printf(text, "image"); break;
    case TYPE_SAMPLER: text_printf(text, "sampler"); break;
    case TYPE_SAMPLED_IMAGE: text_printf(text, "sampled image"); break;
    case TYPE_EVENT: text_printf(text, "event"); break;
    default: text_printf(text, "opaque"); break;
    }
    text_printf(text, "%s%.*s", pointers ? " " : "", (int)pointers, "********");
}

static const struct member *member_at(const struct type *type, int64_t offset)
{
    const struct member *found = &type->members[0];
    for (uint32_t i = 1; i < type->count; i++)
        if ((int64_t)type->members[i].offset <= offset &&
            (type->members[i].offset > found->offset || (int64_t)found->offset > offset))
            found = &type->members[i];
    return found;
}

void text_element(struct text *text, const struct type *type, int64_t offset)
{
    while (type) {
        if (type->kind == TYPE_STRUCT && type->count) {
            const struct member *member = member_at(type, offset);
            /* glslang wraps the elements of an HLSL buffer in a member "@data", which the source lacks. */
            if (*member->name != '@')
                text_printf(text, *member->name ? ".%s" : ".%s_%td", member->name, member - type->members);
            offset -= (int64_t)member->offset;
            type = member->type;
        } else if (has_elements(type) && type->stride) {
            int64_t stride = (int64_t)type->stride, index = offset / stride - (offset % stride < 0);
            if (type->kind == TYPE_MATRIX && type->element->stride > type->stride)
                index = offset % (int64_t)type->element->stride / stride;
            if (type->kind == TYPE_VECTOR && type->count <= 4 && index >= 0 && index < type->count)
                text_printf(text, ".%c", "xyzw"[index]);
            else
                text_printf(text, "[%" PRId64 "]", index);
            offset -= index * stride;
            type = type->element;
        } else {
            return;
        }
    }
}

enum space space_of_storage_class(uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniform:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassPhysicalStorageBuffer: return SPACE_GLOBAL;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant: return SPACE_CONSTANT;
    case SpvStorageClassWorkgroup: return SPACE_LOCAL;
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassInput: return SPACE_PRIVATE;
    case SpvStorageClassImage: return SPACE_IMAGE;
    case SpvStorageClassGeneric: return SPACE_GENERIC;
    default: return SPACE_NONE;
    }
}

const char *space_name(enum space space)
{
    static const char *const names[] = {"none", "global", "constant", "local", "private", "image", "generic"};
    return names[space];
}
