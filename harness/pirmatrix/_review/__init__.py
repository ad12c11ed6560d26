"""What a change to Paddle's source does for PIR. Nothing in the checkout is built, imported, run or written."""
