"""The stages of a pipeline."""

from enum import StrEnum


class Stage(StrEnum):
    """In the order of their bits in Vulkan's VkShaderStageFlagBits."""

    VERTEX = "vertex"
    TESSELLATION_CONTROL = "tessellation_control"
    TESSELLATION_EVALUATION = "tessellation_evaluation"
    GEOMETRY = "geometry"
    FRAGMENT = "fragment"
    COMPUTE = "compute"
    TASK = "task"
    MESH = "mesh"
    RAY_GENERATION = "ray_generation"
    ANY_HIT = "any_hit"
    CLOSEST_HIT = "closest_hit"
    MISS = "miss"
    INTERSECTION = "intersection"
    CALLABLE = "callable"
    UNKNOWN = "unknown"
    """One that is newer than abidsl."""

    @property
    def flag(self) -> int:
        """Its VkShaderStageFlagBits. An unknown stage has VK_SHADER_STAGE_ALL, which covers it."""
        return 0x7FFFFFFF if self is Stage.UNKNOWN else 1 << list(Stage).index(self)
