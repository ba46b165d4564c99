"""What cameras and lidars see: rays are cast in bundles, and what they meet is shaded.

    records             the arrays that the kernel code here works on
    ray_tables          a sensor's rays, as patches of bundles
    atlas, looks        textures with their mip-maps, and the materials of shapes, as tables
    tracing             which shape each ray of a patch meets
    surfaces, texturing the normal and the colour there
    shadows, shading    the light on it
    casting             whole images and scans

It is all compiled with lanes of 32 bits, as kernel/pixels.py describes.
"""
