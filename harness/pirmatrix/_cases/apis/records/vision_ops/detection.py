"""`paddle.vision.ops`: making, coding and choosing boxes."""

import math
from typing import Any

import numpy as np
import scipy

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...formulas import listed
from ...record import Namespace
from .regions import COUNTED

api = Namespace("paddle.vision.ops")

LAID_OUT = allow.because("It must get four numbers for each score's box", linked_sizes=True)


def not_trained(*names: str) -> allow.Allowance:
    return allow.because("It prepares a detector's targets or reads its results, and is not trained", constant=names)


# Where a function takes `pixel`, that is 1 if a box includes its last row and column, and else 0.


def centres_and_sizes(boxes: Any, pixel: int = 0) -> tuple[Any, Any]:
    sizes = boxes[..., 2:] - boxes[..., :2] + pixel
    return boxes[..., :2] + sizes / 2, sizes


def corners(centres: Any, sizes: Any, pixel: int = 0) -> Any:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2 - pixel], -1)


def overlaps(boxes: Any, others: Any, pixel: int = 0) -> Any:
    """The intersection over the union, of each box with each of the others."""
    a, b = boxes[..., None, :], others
    first, second = (centres_and_sizes(it, pixel)[1] for it in (a, b))
    only_if(all((np.isfinite(it) & (it > 0)).all() for it in (first, second)), "a box with no finite area")
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = np.where(sides < 0, 0, sides + pixel).prod(-1)
    return shared / (first.prod(-1) + second.prod(-1) - shared)


def best_first(scores: Any) -> Any:
    only_if(len(np.unique(scores)) == len(scores) and not np.isnan(scores).any(), "the order of equal scores")
    return np.argsort(-scores)


def decoded(priors: Any, deltas: Any, pixel: int) -> Any:
    centres, sizes = centres_and_sizes(priors, pixel)
    return corners(centres + deltas[..., :2] * sizes, np.exp(deltas[..., 2:]) * sizes, pixel)


def box_coder(
    priors: Any,
    variances: Any,
    targets: Any,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
) -> Any:
    variances = np.broadcast_to(1 if variances is None else variances, priors.shape)
    if code_type == "decode_center_size":
        return decoded(np.expand_dims(priors, axis), targets * np.expand_dims(variances, axis), not box_normalized)
    only_if(box_normalized, "the centre of a box of whole pixels")
    (centres, sizes), (to_centres, to_sizes) = centres_and_sizes(priors), centres_and_sizes(targets[:, None])
    return np.concatenate([(to_centres - centres) / sizes, np.log(abs(to_sizes / sizes))], -1) / variances


api(
    "box_coder",
    encode="f32[3,4], f32[3,4], f32[2,4]",
    decode='f32[3,4], [0.1,0.1,0.2,0.2], f32[2,3,4], code_type="decode_center_size", box_normalized=False',
    no_variance="f32[3,4], None, f32[2,4]",
    axis='f32[2,4], f32[2,4], f32[2,3,4], "decode_center_size", axis=1',
    inputs={"prior_box": m.boxes(1), "prior_box_var": m.PROBABILITY, "target_box": m.boxes(1)},
    allows=[not_trained("prior_box", "prior_box_var", "target_box")],
    numpy=box_coder,
)


def prior_box(
    x: Any,
    image: Any,
    min_sizes: Any,
    max_sizes: Any = None,
    aspect_ratios: Any = 1.0,
    variance: Any = (0.1, 0.1, 0.2, 0.2),
    flip: bool = False,
    clip: bool = False,
    steps: Any = (0, 0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> Any:
    only_if(x.size and image.size, "an empty image")
    ratios = dict.fromkeys([1, *(it for ratio in listed(aspect_ratios) for it in (ratio, 1 / ratio)[: 1 + flip])])
    sizes = []
    for index, least in enumerate(listed(min_sizes)):
        square, *oblong = ([least * ratio**0.5, least / ratio**0.5] for ratio in ratios)
        large = [[(least * listed(max_sizes)[index]) ** 0.5] * 2] if max_sizes else []
        sizes += [square, *large, *oblong] if min_max_aspect_ratios_order else [square, *oblong, *large]
    extent = np.array(image.shape[:1:-1])
    cells = np.moveaxis(np.indices(x.shape[2:])[::-1], 0, -1)[:, :, None]
    centres = (cells + offset) * (steps if all(steps) else extent / x.shape[:1:-1])
    boxes = corners(centres / extent, sizes / extent)
    return boxes.clip(0, 1) if clip else boxes, np.broadcast_to(variance, boxes.shape)


api(
    "prior_box",
    "f32[1,1,2,2], f32[1,3,6,6], [2.0]",
    ratios="f32[1,1,2,2], f32[1,3,6,6], [2.0], [4.0], aspect_ratios=[2.0], flip=True, clip=True",
    steps="""f32[1,1,2,3], f32[1,1,6,8], [2.0,3.0], [4.0,5.0], [2.0], variance=[0.1,0.2,0.3,0.4], steps=[2.0,2.5],
        offset=0.25, min_max_aspect_ratios_order=True""",
    clipped="f32[1,1,2,2], f32[1,1,6,6], 5.0, clip=True",
    numpy=prior_box,
)


def nms(
    boxes: Any,
    iou_threshold: float = 0.3,
    scores: Any = None,
    category_idxs: Any = None,
    categories: Any = None,
    top_k: int | None = None,
) -> Any:
    clashes = overlaps(boxes, boxes) > iou_threshold
    if category_idxs is not None:
        only_if(scores is not None and np.isin(category_idxs, categories).all(), "a category that is not listed")
        clashes &= category_idxs[:, None] == category_idxs
    kept: list[int] = []
    for box in range(len(boxes)) if scores is None else best_first(scores):
        kept += [] if clashes[box, kept].any() else [box]
    return np.array(kept[:top_k], np.int64)


# Two pairs that overlap by 0.36 and 0.68, and a box apart.
BOXES = "0,0,4,4, 1,1,5,4.6, 6,6,9,9, 6.2,6.4,9.2,9.4, 0,7,2,9"

api(
    "nms",
    "f32[6,4]",
    scores="f32[6,4], 0.4, f32[6]",
    categories="f32[6,4], 0.4, f32[6], i64[6], [0,1], top_k=3",
    threshold=f"f32[5,4]{{{BOXES}}}, 0.5",
    top_k=f"f32[5,4]{{{BOXES}}}, scores=f32[5], top_k=2",
    top_k_of_categories=f"f32[5,4]{{{BOXES}}}, 0.3, f32[5], i64[5]{{0,1,1,1,0}}, [0,1], 3",
    inputs={
        "boxes": m.boxes(32),
        "iou_threshold": None,
        "scores": m.distinct,
        "category_idxs": m.below(m.length("categories")),
        "categories": None,
    },
    numpy=nms,
)


def matrix_nms(
    boxes: Any,
    scores: Any,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
) -> Any:
    """As in SOLOv2. The results are in the order of the function's annotations, from which its text differs."""

    def detections(image: int, label: int) -> Any:
        """Rows of the label, the decayed score, the box and its index."""
        order = best_first(scores[image, label])
        order = order[scores[image, label, order] > score_threshold][: nms_top_k if nms_top_k >= 0 else None]
        iou = np.triu(overlaps(boxes[image, order], boxes[image, order], not normalized), 1)
        own = iou.max(0, initial=0)[:, None]
        decay = np.exp((own**2 - iou**2) * gaussian_sigma) if use_gaussian else (1 - iou) / (1 - own)
        decayed = scores[image, label, order] * decay.min(0, initial=1)
        rows = np.c_[np.full(len(order), label), decayed, boxes[image, order], image * boxes.shape[1] + order]
        return rows[decayed > post_threshold]

    found = []
    for image in range(len(boxes)):
        rows = np.vstack([detections(image, label) for label in range(scores.shape[1]) if label != background_label])
        found.append(rows[best_first(rows[:, 1])][: keep_top_k if keep_top_k >= 0 else None])
    rows, counts = np.vstack(found), np.array([len(it) for it in found], np.int32)
    return rows[:, :6], counts if return_rois_num else None, rows[:, 6:].astype(np.int32) if return_index else None


api(
    "matrix_nms",
    "f32[1,4,4], f32[1,2,4], 0.1, 0.05, 4, 4",
    gaussian="f32[1,4,4], f32[1,2,4], 0.1, 0.05, 4, 4, use_gaussian=True, return_index=True",
    all_classes="""f32[2,4,4], f32[2,2,4], 0.3, 0.1, 3, -1, True, gaussian_sigma=0.5, background_label=-1,
        normalized=False, return_index=True, return_rois_num=False""",
    best_two="f32[2,4,4], f32[2,3,4], 0.1, 0.3, -1, 2",
    inputs={"bboxes": m.boxes(1), "scores": m.PROBABILITY},
    allows=[not_trained("bboxes", "scores"), LAID_OUT],
    numpy=matrix_nms,
)


def distribute_fpn_proposals(
    rois: Any,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Any = None,
) -> Any:
    sizes = centres_and_sizes(rois, pixel_offset)[1]
    only_if((sizes > pixel_offset).all() and np.isfinite(sizes).all(), "a box with no finite area")
    levels = np.floor(np.log2(np.sqrt(sizes.prod(1)) / refer_scale) + refer_level).clip(min_level, max_level)
    masks = [levels == level for level in range(min_level, max_level + 1)]
    images = np.repeat(np.arange(len(rois_num)), rois_num)
    counts = [np.bincount(images[mask], minlength=len(rois_num)).astype(np.int32) for mask in masks]
    return [rois[mask] for mask in masks], levels.argsort(kind="stable").argsort()[:, None].astype(np.int32), counts


api(
    "distribute_fpn_proposals",
    "f32[6,4], 3, 5, 4, 224, rois_num=i32[2]",
    pixel_offset="f32[3,4]{0,0,7.5,7.5, 1,1,4.5,4.5, 2,2,4,4}, 2, 4, 3, 4, pixel_offset=True, rois_num=i32[2]",
    inputs={
        "fpn_rois": m.boxes(512),
        **dict.fromkeys(("min_level", "max_level", "refer_level", "refer_scale", "pixel_offset")),
        "rois_num": m.parts_of(m.dim("fpn_rois")),
    },
    allows=[not_trained("fpn_rois"), COUNTED],
    numpy=distribute_fpn_proposals,
)


def generate_proposals(
    scores: Any,
    deltas: Any,
    img_size: Any,
    anchors: Any,
    variances: Any,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
) -> Any:
    def proposals(scores: Any, deltas: Any, extent: Any) -> Any:
        """Rows of a box and its score."""
        scores, deltas = np.moveaxis(scores, 0, -1).ravel(), np.moveaxis(deltas, 0, -1).reshape(-1, 4)
        deltas = deltas * variances.reshape(-1, 4)
        only_if((deltas[:, 2:] < math.log(1000 / 16)).all(), "a growth so large that detectors limit it")
        boxes = decoded(anchors.reshape(-1, 4), deltas, pixel_offset).clip(0, np.tile(extent[::-1], 2) - pixel_offset)
        sides, order = centres_and_sizes(boxes, pixel_offset)[1].min(1), best_first(scores)[:pre_nms_top_n]
        only_if(not ((min_size <= sides) & (sides < 1)).any(), "a box of under one pixel")
        kept: list[int] = []
        threshold = nms_thresh
        for box in order[sides[order] >= min_size]:
            if not (overlaps(boxes[box], boxes[kept], pixel_offset) > threshold).any():
                kept.append(box)
                threshold *= eta if threshold > 0.5 else 1
        only_if(kept, "an image with no proposal")
        return np.c_[boxes, scores][kept[:post_nms_top_n]]

    only_if(min(pre_nms_top_n, post_nms_top_n, nms_thresh) > 0, "a limit that is not positive")
    found = [proposals(*it) for it in zip(scores, deltas, img_size, strict=True)]
    rows, counts = np.vstack(found), np.array([len(it) for it in found], np.int32)
    return rows[:, :4], rows[:, 4:], counts if return_rois_num else None


ANCHORS = "f32[1,2,2,2], f32[1,8,2,2], f32[1,2], f32[2,2,2,4], f32[2,2,2,4]"

api(
    "generate_proposals",
    f"{ANCHORS}, return_rois_num=True",
    best="""f32[2,2,2,2], f32[2,8,2,2], f32[2,2], f32[2,2,2,4], f32[2,2,2,4], pre_nms_top_n=3, nms_thresh=0.9,
        pixel_offset=True, return_rois_num=True""",
    adaptive=f"{ANCHORS}, nms_thresh=0.6, eta=0.2, min_size=10.0, return_rois_num=True",
    best_two=f"{ANCHORS}, post_nms_top_n=2, nms_thresh=0.9, return_rois_num=True",
    uncounted=ANCHORS,
    inputs={
        "scores": m.distinct,
        "bbox_deltas": None,
        "img_size": m.IMAGE_SIZE,
        "anchors": m.boxes(32),
        "variances": m.PROBABILITY,
    },
    allows=[not_trained("scores", "bbox_deltas", "img_size", "anchors", "variances"), LAID_OUT],
    numpy=generate_proposals,
)


def yolo_predictions(x: Any, anchors: Any, downsample_ratio: int, scale_x_y: float) -> tuple[Any, Any]:
    """The logits by image, anchor, row and column, and their boxes as shares of the image."""
    only_if(x.shape[2] == x.shape[3], "a grid that is not square")
    logits, side = np.moveaxis(x.reshape(len(x), len(anchors), -1, *x.shape[2:]), 2, -1), x.shape[2]
    cells = np.moveaxis(np.indices(x.shape[2:])[::-1], 0, -1)
    centres = cells + 0.5 + (scipy.special.expit(logits[..., :2]) - 0.5) * scale_x_y
    return logits, corners(centres, np.exp(logits[..., 2:4]) * anchors[:, None, None] / downsample_ratio) / side


def yolo_box(
    x: Any,
    img_size: Any,
    anchors: Any,
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> Any:
    anchors, sigmoid = np.reshape(anchors, (-1, 2)), scipy.special.expit
    ious, x = np.split(x, [len(anchors) * iou_aware], 1)
    logits, boxes = yolo_predictions(x, anchors, downsample_ratio, scale_x_y)
    confidence, extent = sigmoid(logits[..., 4:5]), img_size[:, None, None, None, ::-1]
    if iou_aware:
        confidence = confidence ** (1 - iou_aware_factor) * sigmoid(ious[..., None]) ** iou_aware_factor
    low, high = boxes[..., :2] * extent, boxes[..., 2:] * extent
    boxes = np.concatenate([np.maximum(low, 0), np.minimum(high, extent - 1)] if clip_bbox else [low, high], -1)
    results = boxes, confidence * sigmoid(logits[..., 5:])
    return [np.where(confidence < conf_thresh, 0, it).reshape(len(x), -1, it.shape[-1]) for it in results]


api(
    "yolo_box",
    "f32[1,14,2,2], i32[1,2], [4,6,8,5], 2, 0.1, 8",
    iou_aware="f32[1,16,2,2], i32[1,2], [4,6,8,5], 2, 0.1, 8, clip_bbox=False, iou_aware=True",
    scaled="f32[2,7,2,2], i32[2,2], [9,12], 1, 0.5, 8, scale_x_y=1.5, iou_aware=True, iou_aware_factor=0.25",
    inputs={"x": None, "img_size": m.IMAGE_SIZE},
    allows=[not_trained("x")],
    numpy=yolo_box,
)


def yolo_loss(
    x: Any,
    gt_box: Any,
    gt_label: Any,
    anchors: Any,
    anchor_mask: Any,
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Any = None,
    use_label_smooth: bool = True,
    scale_x_y: float = 1.0,
) -> Any:
    def entropy(logit: Any, target: Any) -> Any:
        return np.logaddexp(0, logit) - logit * target

    only_if(((gt_box > 0) & (gt_box < 1)).all() and np.isfinite(x).all(), "a box outside the image, or no box")
    anchors, side, losses = np.reshape(anchors, (-1, 2)), x.shape[2], np.zeros(len(x))
    shares, smoothing = anchors / (side * downsample_ratio), use_label_smooth / class_num
    predictions = yolo_predictions(x, anchors[list(anchor_mask)], downsample_ratio, scale_x_y)
    for image, (logits, boxes) in enumerate(zip(*predictions, strict=True)):
        centres, sizes = np.split(gt_box[image], 2, 1)
        is_background = overlaps(boxes, corners(centres, sizes)).max(-1) <= ignore_thresh
        objectness = entropy(logits[..., 4], 0) * is_background
        for box, anchor in enumerate(overlaps(corners(0, sizes), corners(0, shares)).argmax(1)):
            if anchor not in anchor_mask:
                continue
            (column, row), within = np.divmod(centres[box] * side, 1)
            cell = anchor_mask.index(anchor), int(row), int(column)
            own, score = logits[cell], 1 if gt_score is None else gt_score[image, box]
            location = entropy(own[:2], within) + abs(own[2:4] - np.log(sizes[box] / shares[anchor]))
            classes = entropy(own[5:], np.where(np.arange(class_num) == gt_label[image, box], 1 - smoothing, smoothing))
            losses[image] += score * (location.sum() * (2 - sizes[box].prod()) + classes.sum())
            objectness[cell] = score * entropy(own[4], 1)
        losses[image] += objectness.sum()
    return losses


api(
    "yolo_loss",
    "f32[1,14,2,2], f32[1,2,4], i32[1,2], [4,6,8,5], [0,1], 2, 0.7, 8",
    hard_labels="""f32[2,14,2,2], f32[2,2,4], i32[2,2], [2,2,4,6,8,5], [1,2], 2, 0.2, 8, gt_score=f32[2,2],
        use_label_smooth=False, scale_x_y=3.0""",
    inputs={
        "x": None,
        "gt_box": m.PROBABILITY,
        "gt_label": m.below(m.given("class_num")),
        **dict.fromkeys(("anchors", "anchor_mask", "class_num", "ignore_thresh", "downsample_ratio")),
        "gt_score": m.PROBABILITY,
    },
    allows=[allow.because("The ground truth is data, which is not trained", constant=("gt_box", "gt_score"))],
    numpy=yolo_loss,
)
