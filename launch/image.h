/* Images and samplers in launch files. An image's contents are its channels as they are stored, so that
 * apart from PNG files and shapes it is a buffer like any other. */
#ifndef LAUNCH_IMAGE_H
#define LAUNCH_IMAGE_H

#include "launch/match.h"

/* image_entry.c: reading `args`. All fail through the arena's guard. */
ws_image entry_image(struct arena *arena, const struct match *match, const struct node *entry);
struct contents entry_image_contents(struct arena *arena, const struct node *entry,
                                     const struct image_view *view);
/* `node` may be NULL, for the defaults. */
ws_sampler entry_sampler(struct guard *guard, const struct node *node, bool has_selectors);
/* The description that would give the view, but without gaps between its texels. */
ws_image image_of_view(struct arena *arena, const struct image_view *view);

/* These write an entry's keys, without the braces. */
void text_image_keys(struct text *text, const struct image_view *view);
void text_sampler_keys(struct text *text, const ws_sampler *sampler);
/* For an image or a sampler, with `side` texels along each axis. */
void text_starter_image_keys(struct text *text, const struct program *interface,
                             const struct parameter *parameter, uint32_t side);

/* image_file.c */
/* What one stored number is: a channel, or a packed texel. */
struct number_type image_number_type(const struct texel_format *format);
/* As NumPy has it: slices, rows, columns, samples and channels, without those that the image lacks. */
struct array_shape image_array_shape(const struct image_view *view);
/* Of all levels, without gaps. */
size_t image_bytes(const struct image_view *view);
void image_copy_texels(const struct binding *binding, uint8_t *without_gaps);
/* NULL where the argument is no image. */
const struct image_view *argument_image(const ws_launch *launch, const struct argument *argument);
/* Reads an entry of `args` or `expect` as contents_parse does, but takes a PNG file too where there is a
 * view. */
void image_contents_parse(struct arena *arena, const struct node *node, const struct image_view *view,
                          struct contents *contents);
/* As data_file_check_name and data_file_write, but an image goes to a .png, or to a .npy with its shape. */
bool argument_check_file_name(const ws_launch *launch, const struct argument *argument, const char *path,
                              ws_error *error);
bool argument_save(const ws_launch *launch, const struct argument *argument, const char *path,
                   ws_error *error);

#endif
