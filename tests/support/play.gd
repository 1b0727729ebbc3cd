# Plays the clips that request.json names through a state machine, and writes each tick to played.json.
extends SceneTree


func _initialize() -> void:
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var character: Node = load("res://set.glb").instantiate()
	root.add_child(character)
	await process_frame
	var player: AnimationPlayer = character.find_children("*", "AnimationPlayer")[0]
	var skeleton: Skeleton3D = character.find_children("*", "Skeleton3D")[0]

	# Each state gives way to the next at its end, with no cross-fade to hide a seam.
	var machine := AnimationNodeStateMachine.new()
	var before := "Start"
	for number in request.clips.size():
		var state := AnimationNodeAnimation.new()
		state.animation = request.clips[number]
		machine.add_node(str(number), state)
		var transition := AnimationNodeStateMachineTransition.new()
		transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
		if number:
			transition.switch_mode = AnimationNodeStateMachineTransition.SWITCH_MODE_AT_END
		machine.add_transition(before, str(number), transition)
		before = str(number)

	var tree := AnimationTree.new()
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	tree.tree_root = machine
	character.add_child(tree)
	tree.anim_player = tree.get_path_to(player)
	tree.root_motion_track = "%s:%s" % [character.get_path_to(skeleton), request.root]

	var seconds := 0.0
	for clip in request.clips:
		seconds += player.get_animation(clip).length
	var ticks := []
	for _tick in int((seconds + 0.2) * request.rate):
		tree.advance(1.0 / request.rate)
		var bones := {}
		for bone in skeleton.get_bone_count():
			bones[skeleton.get_bone_name(bone)] = as_list(skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin)
		var travel := as_list(skeleton.global_basis * tree.get_root_motion_position())
		ticks.append({"state": tree.get("parameters/playback").get_current_node(), "bones": bones, "travel": travel})
	FileAccess.open("res://played.json", FileAccess.WRITE).store_string(JSON.stringify(ticks))
	quit()


func as_list(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]
