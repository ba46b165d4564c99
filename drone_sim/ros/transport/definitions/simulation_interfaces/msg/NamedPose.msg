string name
string description
string[] tags
geometry_msgs/Pose pose
