"""Extensions of images and videos. The extension selects a file for scanning; its content selects the reader."""


def parse_extensions(names: str) -> frozenset[str]:
    return frozenset(names.split())


IMAGE_EXTENSIONS = parse_extensions(".jpg .jpeg .jpe .jfif .mpo .png .webp .tif .tiff .gif .bmp .avif .heic .heif .hif")
RAW_EXTENSIONS = parse_extensions(
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl"
    " .sr2 .srf .srw .x3f"
)
VIDEO_EXTENSIONS = parse_extensions(".3gp .avi .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .webm .wmv")
MEDIA_EXTENSIONS = IMAGE_EXTENSIONS | RAW_EXTENSIONS | VIDEO_EXTENSIONS

# Images without a decoder. A scan counts them, so that users know that an export omits them.
UNSUPPORTED_EXTENSIONS = parse_extensions(".afphoto .exr .gpr .insp .jp2 .jxl .psb .psd .xcf")
