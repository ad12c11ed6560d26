"""`paddle.vision.ops`."""

from .. import makers as m
from ..record import Namespace

api = Namespace("paddle.vision.ops")

api(
    "roi_align",
    "f32[1,8,5,5], f32[2,4], i32[1], 2",
    unaligned="f32[2,1,5,5], f32[2,4], i32[2], 2, spatial_scale=0.5, sampling_ratio=2, aligned=False",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "roi_pool",
    "f32[1,8,5,5], f32[2,4], i32[1], 2",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "psroi_pool",
    "f32[1,8,5,5], f32[2,4], i32[1], 2",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "RoIAlign",
    "(2)(f32[1,8,5,5], f32[2,4], i32[1])",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "RoIPool",
    "(2)(f32[1,8,5,5], f32[2,4], i32[1])",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "PSRoIPool",
    "(2)(f32[1,8,5,5], f32[2,4], i32[1])",
    inputs={
        "x": m.distinct,
        "boxes": m.boxes(m.image_extent),
        "boxes_num": m.parts_of(m.dim("boxes")),
        "output_size": None,
        "spatial_scale": None,
    },
)
api(
    "deform_conv2d",
    "f32[1,2,3,3], f32[1,8,2,2], f32[2,2,2,2]",
    mask="f32[1,2,3,3], f32[1,8,2,2], f32[2,1,2,2], bias=f32[2], groups=2, mask=f32[1,4,2,2]",
)
api("DeformConv2D", "(2, 2, 2)(f32[1,2,3,3], f32[1,8,2,2])")
api(
    "box_coder",
    encode="f32[3,4], f32[3,4], f32[2,4]",
    decode='f32[3,4], [0.1,0.1,0.2,0.2], f32[2,3,4], code_type="decode_center_size", box_normalized=False',
    inputs={"prior_box": m.boxes(1), "prior_box_var": m.PROBABILITY, "target_box": m.boxes(1)},
)
api(
    "prior_box",
    "f32[1,1,2,2], f32[1,3,6,6], [2.0]",
    ratios="f32[1,1,2,2], f32[1,3,6,6], [2.0], [4.0], aspect_ratios=[2.0], flip=True, clip=True",
)
api(
    "nms",
    "f32[6,4]",
    scores="f32[6,4], 0.4, f32[6]",
    categories="f32[6,4], 0.4, f32[6], i64[6], [0,1], top_k=3",
    inputs={
        "boxes": m.boxes(32),
        "iou_threshold": None,
        "scores": m.distinct,
        "category_idxs": m.below(m.length("categories")),
        "categories": None,
    },
)
api(
    "matrix_nms",
    "f32[1,4,4], f32[1,2,4], 0.1, 0.05, 4, 4",
    gaussian="f32[1,4,4], f32[1,2,4], 0.1, 0.05, 4, 4, use_gaussian=True, return_index=True",
    inputs={"bboxes": m.boxes(1), "scores": m.PROBABILITY},
)
api(
    "distribute_fpn_proposals",
    "f32[6,4], 3, 5, 4, 224, rois_num=i32[2]",
    inputs={
        "fpn_rois": m.boxes(512),
        "min_level": None,
        "max_level": None,
        "refer_level": None,
        "refer_scale": None,
        "pixel_offset": None,
        "rois_num": m.parts_of(m.dim("fpn_rois")),
    },
)
api(
    "generate_proposals",
    "f32[1,2,2,2], f32[1,8,2,2], f32[1,2], f32[2,2,2,4], f32[2,2,2,4], return_rois_num=True",
    inputs={
        "scores": m.distinct,
        "bbox_deltas": None,
        "img_size": m.IMAGE_SIZE,
        "anchors": m.boxes(32),
        "variances": m.PROBABILITY,
    },
)
api(
    "yolo_box",
    "f32[1,14,2,2], i32[1,2], [4,6,8,5], 2, 0.1, 8",
    iou_aware="f32[1,16,2,2], i32[1,2], [4,6,8,5], 2, 0.1, 8, clip_bbox=False, iou_aware=True",
    inputs={"x": None, "img_size": m.IMAGE_SIZE},
)
api(
    "yolo_loss",
    "f32[1,14,2,2], f32[1,2,4], i32[1,2], [4,6,8,5], [0,1], 2, 0.7, 8",
    inputs={
        "x": None,
        "gt_box": m.PROBABILITY,
        "gt_label": m.below(m.given("class_num")),
        "anchors": None,
        "anchor_mask": None,
        "class_num": None,
        "ignore_thresh": None,
        "downsample_ratio": None,
        "gt_score": m.PROBABILITY,
    },
)
