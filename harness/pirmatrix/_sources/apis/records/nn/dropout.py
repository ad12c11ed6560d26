"""`paddle.nn`: dropout."""

from ...record import Namespace

api = Namespace("paddle.nn")

api("AlphaDropout", "()(f32[2,4,2,2])", training="().train()(f32[2,4,2,2])")
api("Dropout", "()(f32[2,4,2,2])", training="().train()(f32[2,4,2,2])")
api("Dropout2D", "()(f32[2,4,2,2])", training="().train()(f32[2,4,2,2])")
api("FeatureAlphaDropout", "()(f32[2,4,2,2])", training="().train()(f32[2,4,2,2])")
api("Dropout3D", "()(f32[2,4,1,2,2])", training="().train()(f32[2,4,1,2,2])")
