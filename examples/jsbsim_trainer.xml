<?xml version="1.0"?>
<!-- A 2.2 kg electric trainer in JSBSim's format, which both simulators fly. It is no single
     product: the figures are usual for the class. x points aft from the nose, y right and z up. -->
<fdm_config name="jsbsim_trainer" version="2.0" release="PRODUCTION">
  <metrics>
    <wingarea unit="M2">0.42</wingarea>
    <wingspan unit="M">1.6</wingspan>
    <chord unit="M">0.265</chord>
    <htailarea unit="M2">0.09</htailarea>
    <htailarm unit="M">0.72</htailarm>
    <vtailarea unit="M2">0.04</vtailarea>
    <vtailarm unit="M">0.72</vtailarm>
    <location name="AERORP" unit="M"><x>0.36</x><y>0</y><z>0.04</z></location>
  </metrics>

  <mass_balance>
    <ixx unit="KG*M2">0.13</ixx>
    <iyy unit="KG*M2">0.16</iyy>
    <izz unit="KG*M2">0.27</izz>
    <emptywt unit="KG">2.2</emptywt>
    <location name="CG" unit="M"><x>0.36</x><y>0</y><z>0</z></location>
  </mass_balance>

  <ground_reactions>
    <contact type="BOGEY" name="nose">
      <location unit="M"><x>0.1</x><y>0</y><z>-0.2</z></location>
      <static_friction>0.8</static_friction>
      <dynamic_friction>0.6</dynamic_friction>
      <rolling_friction>0.05</rolling_friction>
      <spring_coeff unit="N/M">600</spring_coeff>
      <damping_coeff unit="N/M/SEC">20</damping_coeff>
      <max_steer unit="DEG">20</max_steer>
      <brake_group>NONE</brake_group>
    </contact>
    <contact type="BOGEY" name="left">
      <location unit="M"><x>0.42</x><y>-0.18</y><z>-0.2</z></location>
      <static_friction>0.8</static_friction>
      <dynamic_friction>0.6</dynamic_friction>
      <rolling_friction>0.05</rolling_friction>
      <spring_coeff unit="N/M">1100</spring_coeff>
      <damping_coeff unit="N/M/SEC">35</damping_coeff>
      <max_steer unit="DEG">0</max_steer>
      <brake_group>LEFT</brake_group>
    </contact>
    <contact type="BOGEY" name="right">
      <location unit="M"><x>0.42</x><y>0.18</y><z>-0.2</z></location>
      <static_friction>0.8</static_friction>
      <dynamic_friction>0.6</dynamic_friction>
      <rolling_friction>0.05</rolling_friction>
      <spring_coeff unit="N/M">1100</spring_coeff>
      <damping_coeff unit="N/M/SEC">35</damping_coeff>
      <max_steer unit="DEG">0</max_steer>
      <brake_group>RIGHT</brake_group>
    </contact>
  </ground_reactions>

  <propulsion>
    <engine>
      <brushless_dc_motor name="motor">
        <maxvolts>11.5</maxvolts>
        <velocityconstant>950</velocityconstant>
        <coilresistance>0.07</coilresistance>
        <noloadcurrent>1.2</noloadcurrent>
      </brushless_dc_motor>
      <thruster>
        <location unit="M"><x>0</x><y>0</y><z>0</z></location>
        <sense>1</sense>
        <p_factor>1</p_factor>
        <propeller name="11x7" version="1.1">
          <ixx unit="KG*M2">0.00012</ixx>
          <diameter unit="IN">11</diameter>
          <numblades>2</numblades>
          <table name="C_THRUST" type="internal">
            <tableData>
              0.0  0.105
              0.2  0.095
              0.4  0.070
              0.6  0.036
              1.0 -0.040
            </tableData>
          </table>
          <table name="C_POWER" type="internal">
            <tableData>
              0.0  0.044
              0.2  0.046
              0.4  0.044
              0.6  0.031
              1.0 -0.015
            </tableData>
          </table>
        </propeller>
      </thruster>
    </engine>
  </propulsion>

  <flight_control name="radio">
    <channel name="surfaces">
      <aerosurface_scale name="fcs/elevator-asked">
        <input>fcs/elevator-cmd-norm</input>
        <range><min>-0.4</min><max>0.4</max></range>
      </aerosurface_scale>
      <actuator name="fcs/elevator-servo">
        <input>fcs/elevator-asked</input>
        <lag>30</lag>
        <clipto><min>-0.4</min><max>0.4</max></clipto>
        <output>fcs/elevator-pos-rad</output>
      </actuator>
      <aerosurface_scale name="fcs/left-aileron">
        <input>fcs/aileron-cmd-norm</input>
        <range><min>-0.3</min><max>0.3</max></range>
        <output>fcs/left-aileron-pos-rad</output>
      </aerosurface_scale>
      <aerosurface_scale name="fcs/right-aileron">
        <input>-fcs/aileron-cmd-norm</input>
        <range><min>-0.3</min><max>0.3</max></range>
        <output>fcs/right-aileron-pos-rad</output>
      </aerosurface_scale>
      <aerosurface_scale name="fcs/rudder">
        <input>fcs/rudder-cmd-norm</input>
        <range><min>-0.45</min><max>0.45</max></range>
        <output>fcs/rudder-pos-rad</output>
      </aerosurface_scale>
      <pure_gain name="fcs/nose-wheel">
        <input>fcs/rudder-pos-rad</input>
        <gain>-2.2</gain>
        <output>fcs/steer-cmd-norm</output>
      </pure_gain>
    </channel>
  </flight_control>

  <aerodynamics>
    <axis name="LIFT">
      <function name="aero/lift">
        <product>
          <p>aero/qbar-area</p>
          <sum>
            <table>
              <independentVar>aero/alpha-rad</independentVar>
              <tableData>
                -0.25 -0.850
                 0.00  0.280
                 0.22  1.300
                 0.30  1.200
                 0.60  0.800
              </tableData>
            </table>
            <product><v>0.3</v><p>fcs/elevator-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
    <axis name="DRAG">
      <function name="aero/drag">
        <product>
          <p>aero/qbar-area</p>
          <sum>
            <table>
              <independentVar>aero/alpha-rad</independentVar>
              <tableData>
                -0.25  0.100
                 0.00  0.040
                 0.10  0.060
                 0.22  0.130
                 0.60  0.600
              </tableData>
            </table>
            <product><v>0.02</v><p>fcs/mag-elevator-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
    <axis name="SIDE">
      <function name="aero/side">
        <product>
          <p>aero/qbar-area</p>
          <sum>
            <product><v>-0.4</v><p>aero/beta-rad</p></product>
            <product><v>0.13</v><p>fcs/rudder-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
    <axis name="ROLL">
      <function name="aero/roll">
        <product>
          <p>aero/qbar-area</p>
          <p>metrics/bw-ft</p>
          <sum>
            <product><v>-0.08</v><p>aero/beta-rad</p></product>
            <product><v>-0.46</v><p>aero/bi2vel</p><p>velocities/p-aero-rad_sec</p></product>
            <product><v>0.11</v><p>aero/bi2vel</p><p>velocities/r-aero-rad_sec</p></product>
            <product><v>0.2</v><p>fcs/left-aileron-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
    <axis name="PITCH">
      <function name="aero/pitch">
        <product>
          <p>aero/qbar-area</p>
          <p>metrics/cbarw-ft</p>
          <sum>
            <v>0.035</v>
            <product><v>-0.75</v><p>aero/alpha-rad</p></product>
            <product><v>-13</v><p>aero/ci2vel</p><p>velocities/q-aero-rad_sec</p></product>
            <product><v>-0.95</v><p>fcs/elevator-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
    <axis name="YAW">
      <function name="aero/yaw">
        <product>
          <p>aero/qbar-area</p>
          <p>metrics/bw-ft</p>
          <sum>
            <product><v>0.075</v><p>aero/beta-rad</p></product>
            <product><v>-0.03</v><p>aero/bi2vel</p><p>velocities/p-aero-rad_sec</p></product>
            <product><v>-0.1</v><p>aero/bi2vel</p><p>velocities/r-aero-rad_sec</p></product>
            <product><v>-0.01</v><p>fcs/left-aileron-pos-rad</p></product>
            <product><v>-0.06</v><p>fcs/rudder-pos-rad</p></product>
          </sum>
        </product>
      </function>
    </axis>
  </aerodynamics>
</fdm_config>
