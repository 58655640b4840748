# @package _global_
# Each profile starts from this, so that it replaces the previous one and inherits none of its keys.
profile: null
