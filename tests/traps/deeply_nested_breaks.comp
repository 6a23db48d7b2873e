// Deep nesting uses up the rounds of clean-up; no branch may be left with equal targets.
// env: vulkan1.3
// keeps: OpLoopMerge
#version 450
layout(binding=0) buffer B{int v[];};void main(){int x=v[99];for(;;){v[x]=1; if(v[50]>x){if(v[15]>x){if(v[14]>x){if(v[13]>x){if(v[12]>x){if(v[11]>x){if(v[10]>x){if(v[9]>x){if(v[8]>x){if(v[7]>x){if(v[6]>x){if(v[5]>x){if(v[4]>x){if(v[3]>x){if(v[2]>x){if(v[1]>x){if(v[0]>x){break;}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}}else{break;}} x++;} v[0]=2;}
